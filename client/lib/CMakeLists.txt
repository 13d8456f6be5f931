add_library(collide_link STATIC failure.c)
target_include_directories(collide_link PUBLIC include ..)

add_library(collide_static STATIC failure.c)
target_include_directories(collide_static PUBLIC include)
target_link_libraries(collide_static PRIVATE collide_link)
