add_library(test_oracle STATIC oracle.c)
target_include_directories(test_oracle PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(test_oracle PUBLIC collide_geometry)

foreach(name motion proximity ray)
  collide_test(geometry_${name} SOURCES test_${name}.c sample.c USES test_oracle)
endforeach()
collide_test(geometry_glide SOURCES test_glide.c USES collide_geometry)
