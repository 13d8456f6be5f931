pkg_check_modules(XXHASH REQUIRED IMPORTED_TARGET GLOBAL libxxhash)

collide_layer(recording
  SOURCES recording.c
  BELOW collide_base
  USES PkgConfig::XXHASH)
