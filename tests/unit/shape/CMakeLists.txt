add_library(test_specimens STATIC
  figure.c lathe.c mosaic_ask.c mosaic_implicit.c mosaic_nurbs.c mosaic_torus.c props.c props_curved.c shop.c
  specimen.c specimen_implicit.c specimen_nurbs.c)
target_link_libraries(test_specimens PUBLIC collide_shape test_oracle PkgConfig::CMOCKA)

add_library(test_trials STATIC judge_moving.c judge_still.c trial.c)
target_link_libraries(test_trials PUBLIC test_specimens)

collide_test(shape_all_pairs SOURCES test_all_pairs.c USES test_trials)
collide_test(shape_three_forms SOURCES test_three_forms.c USES test_trials)
collide_test(shape_tea_set SOURCES test_tea_set.c USES test_trials test_crockery collide_import)
collide_test(shape_flocks SOURCES test_flocks.c USES collide_shape)
foreach(name build curved_build curved_details curved_extremes hierarchy inner_edges known_casts
             known_contacts mosaic seams)
  collide_test(shape_${name} SOURCES test_${name}.c USES test_specimens)
endforeach()
collide_test(shape_clearing SOURCES test_clearing.c USES collide_shape)
collide_test(shape_mesh_pairs SOURCES test_mesh_pairs.c USES collide_shape)
