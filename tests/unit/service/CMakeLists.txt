# The end-to-end tests speak through this too.
add_library(test_peer STATIC peer.c)
target_include_directories(test_peer PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(test_peer PUBLIC collide_base collide_proto PkgConfig::CMOCKA)

add_library(test_rig STATIC rig.c)
target_link_libraries(test_rig PUBLIC test_peer collide_service)

foreach(topic access frames limits shapes subscribers ticks worlds)
  collide_test(service_${topic} SOURCES test_${topic}.c USES test_rig)
endforeach()
collide_test(service_guests SOURCES test_guests.c USES test_rig collide_world)
collide_test(service_translation SOURCES test_translation.c USES test_peer collide_service collide_world)
collide_test(service_fairness SOURCES test_fairness.c USES test_rig collide_world)
target_link_options(test_service_fairness PRIVATE LINKER:--wrap=world_tick,--wrap=shape_store_build)
