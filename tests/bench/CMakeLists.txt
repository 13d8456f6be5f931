add_executable(collide-bench
  driver/engine.c driver/job_build.c driver/job_cast.c driver/job_pair.c driver/job_tick.c
  driver/main.c driver/measure.c driver/require.c driver/script.c driver/workload.c)
target_link_libraries(collide-bench PRIVATE collide_world PkgConfig::JANSSON)
