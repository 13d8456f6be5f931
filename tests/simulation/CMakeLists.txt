# The soak runs these too.
add_library(simulated_clients STATIC draft.c game.c guest.c line.c model.c stage.c vandal.c)
target_include_directories(simulated_clients PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(simulated_clients PUBLIC collide_service collide_geometry collide_proto)

collide_test(simulation SOURCES simulation.c USES simulated_clients test_stepper)
target_link_options(test_simulation PRIVATE
  LINKER:--wrap=posix_memalign,--wrap=mmap,--wrap=budget_free)
