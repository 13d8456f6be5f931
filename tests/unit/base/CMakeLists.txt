foreach(module memory containers pool)
  collide_test(base_${module} SOURCES test_${module}.c USES collide_geometry)
endforeach()
