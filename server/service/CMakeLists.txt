pkg_check_modules(XXHASH REQUIRED IMPORTED_TARGET GLOBAL libxxhash)

collide_layer(service
  SOURCES limit.c
  BELOW collide_base
  USES collide_world collide_proto PkgConfig::XXHASH)
