add_executable(collide-bench
  driver/echo.c driver/engine.c driver/flat_mesh.c driver/job_build.c driver/job_cast.c
  driver/job_daemon.c driver/job_pair.c driver/job_served.c driver/job_shooter.c
  driver/job_switched.c driver/job_tick.c driver/job_workers.c driver/main.c driver/match.c
  driver/measure.c driver/remote.c driver/require.c driver/script.c driver/workload.c)
target_link_libraries(collide-bench PRIVATE
  collide_static collide_world test_daemon PkgConfig::JANSSON PkgConfig::LIBUV)

add_executable(collide-bench-mesh mesh_tool.c)
target_link_libraries(collide-bench-mesh PRIVATE collide_import demo_space test_crockery)

collide_test(bench_driver SOURCES driver_test.c USES collide_world PkgConfig::JANSSON)
target_compile_definitions(test_bench_driver PRIVATE
  BENCH_PATH="${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/collide-bench"
  WORKLOAD_PATH="${CMAKE_CURRENT_BINARY_DIR}/tiny")
add_dependencies(test_bench_driver collide-bench)
