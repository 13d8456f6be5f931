# Others include it as "demo/space.h".
add_library(demo_space STATIC space.c)
target_include_directories(demo_space PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(demo_space PRIVATE m)

add_library(demo_match STATIC level.c match.c obstacles.c referee.c swarm.c)
target_link_libraries(demo_match PUBLIC collide_static demo_space m)

add_executable(collide-demo main.c viewer.c)
target_link_libraries(collide-demo PRIVATE demo_match collide_import test_daemon)

collide_test(demo_referee SOURCES referee_test.c USES demo_match collide_base)
collide_test(demo_match SOURCES match_test.c USES demo_match)
collide_test(demo_half_pipe SOURCES half_pipe_test.c USES collide_static m)
add_test(NAME demo COMMAND collide-demo --ticks 120 --unpaced)
set_tests_properties(demo PROPERTIES TIMEOUT 300)
