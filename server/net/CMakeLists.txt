pkg_check_modules(LIBUV REQUIRED IMPORTED_TARGET GLOBAL libuv>=1.44)
pkg_check_modules(SYSTEMD REQUIRED IMPORTED_TARGET GLOBAL libsystemd)
find_library(HTTP_PARSER_LIBRARY http_parser REQUIRED)

collide_layer(net
  SOURCES connection.c cpus.c endpoint.c exposition.c heap.c http.c insight.c listener.c log.c options.c
          server.c tls.c
  BELOW collide_service
  USES ${HTTP_PARSER_LIBRARY} OpenSSL::SSL PkgConfig::JANSSON PkgConfig::LIBUV PkgConfig::SYSTEMD)
