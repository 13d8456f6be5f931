add_library(test_studio STATIC studio.c)
target_include_directories(test_studio PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(test_studio PUBLIC collide_world PkgConfig::CMOCKA)

foreach(topic curves manifolds sites)
  collide_test(detail_${topic} SOURCES test_${topic}.c USES test_studio)
endforeach()
