add_library(test_world_rig STATIC
  crowd.c model.c oracle.c rig.c scene.c scene_record.c specimen.c terrain.c)
target_include_directories(test_world_rig PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(test_world_rig PUBLIC collide_world)

foreach(topic box_tree events history impacts scene throws ticks)
  collide_test(world_${topic} SOURCES test_${topic}.c USES test_world_rig)
endforeach()
foreach(topic queries rewind)
  collide_test(world_${topic} SOURCES test_${topic}.c inquiry.c USES test_world_rig)
endforeach()
collide_test(world_moves SOURCES test_moves.c yard.c USES test_world_rig)
collide_test(world_curved SOURCES test_curved.c ../shape/lathe.c USES test_world_rig)

# For tests/portable/run.
add_executable(scene-hash ${PROJECT_SOURCE_DIR}/tests/portable/scene_hash.c)
target_link_libraries(scene-hash PRIVATE test_world_rig)
