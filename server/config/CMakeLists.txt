pkg_check_modules(INIH REQUIRED IMPORTED_TARGET GLOBAL inih)

collide_layer(config
  SOURCES config.c file.c keys.c quantity.c tokens.c
  BELOW collide_net
  USES PkgConfig::INIH)
