add_subdirectory(base)
add_subdirectory(geometry)
add_subdirectory(shape)
add_subdirectory(world)
add_subdirectory(service)
add_subdirectory(net)

add_executable(collided main.c)
target_link_libraries(collided PRIVATE collide_net)
