add_library(test_site STATIC site.c)
target_link_libraries(test_site PUBLIC test_daemon test_folder test_peer collide_net)

foreach(topic process reload traffic)
  collide_test(e2e_${topic} SOURCES test_${topic}.c USES test_site)
endforeach()
collide_test(e2e_security SOURCES test_security.c USES test_site test_certificate collide_static)
collide_test(e2e_insight SOURCES test_insight.c USES test_site PkgConfig::JANSSON)
