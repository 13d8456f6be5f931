add_executable(collide-soak-long long.c sockets.c)
target_link_libraries(collide-soak-long PRIVATE simulated_clients sizing_support collide_net)

foreach(topic neighbours scaling caps)
  add_executable(collide-soak-${topic} ${topic}.c)
  target_link_libraries(collide-soak-${topic} PRIVATE sizing_support Threads::Threads)
endforeach()
