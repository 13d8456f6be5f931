add_executable(collide-player player.c script.c transcript.c)
set_target_properties(collide-player PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
target_include_directories(collide-player PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(collide-player PRIVATE collide_shared)
