add_library(walk_referee STATIC figure.c referee.c)
target_link_libraries(walk_referee PUBLIC test_world_rig)

add_executable(collide-walk course.c crowd.c main.c)
target_link_libraries(collide-walk PRIVATE walk_referee collide_import demo_space)

collide_test(walk_referee SOURCES referee_test.c USES walk_referee)
add_test(NAME walk COMMAND collide-walk --ticks 200)
set_tests_properties(walk PROPERTIES TIMEOUT 300)
