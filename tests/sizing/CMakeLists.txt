# The soak's programs measure with these too.
add_library(sizing_support STATIC field.c gauge.c)
target_link_libraries(sizing_support PUBLIC collide_static collide_base test_daemon)

add_executable(collide-sizing sizing.c)
target_link_libraries(collide-sizing PRIVATE sizing_support test_certificate)
