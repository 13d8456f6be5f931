pkg_check_modules(LIBUV REQUIRED IMPORTED_TARGET GLOBAL libuv>=1.44)

collide_layer(net
  SOURCES connection.c cpus.c endpoint.c listener.c log.c server.c tls.c
  BELOW collide_service
  USES OpenSSL::SSL PkgConfig::LIBUV)
