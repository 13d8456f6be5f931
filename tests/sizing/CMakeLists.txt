add_executable(collide-sizing sizing.c)
target_link_libraries(collide-sizing PRIVATE collide_static collide_base test_certificate test_daemon)
