add_executable(collide-fleet-match match.c)
target_include_directories(collide-fleet-match PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(collide-fleet-match PRIVATE collide_shared collide_geometry)
