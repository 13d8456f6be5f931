add_library(test_specimens STATIC figure.c props.c shop.c specimen.c)
target_link_libraries(test_specimens PUBLIC collide_shape test_oracle PkgConfig::CMOCKA)

collide_test(shape_all_pairs
  SOURCES test_all_pairs.c trial.c judge_moving.c judge_still.c USES test_specimens)
collide_test(shape_flocks SOURCES test_flocks.c USES collide_shape)
foreach(name build hierarchy known_casts known_contacts seams)
  collide_test(shape_${name} SOURCES test_${name}.c USES test_specimens)
endforeach()
collide_test(shape_clearing SOURCES test_clearing.c USES collide_shape)
collide_test(shape_mesh_pairs SOURCES test_mesh_pairs.c USES collide_shape)
