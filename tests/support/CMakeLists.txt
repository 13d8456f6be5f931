add_library(test_daemon STATIC daemon.c)
target_include_directories(test_daemon PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_compile_definitions(test_daemon PRIVATE
  COLLIDED_PATH="${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/collided")
add_dependencies(test_daemon collided)

add_library(test_folder STATIC folder.c)
target_include_directories(test_folder PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(test_folder PUBLIC PkgConfig::CMOCKA)

add_library(test_certificate STATIC certificate.c)
target_link_libraries(test_certificate PUBLIC test_folder PRIVATE OpenSSL::Crypto)

add_library(test_crockery STATIC crockery.c)
target_include_directories(test_crockery PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(test_crockery PRIVATE m)

add_library(test_stepper OBJECT stepper.c)
target_include_directories(test_stepper PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(test_stepper PUBLIC collide_base)
target_link_options(test_stepper INTERFACE
  LINKER:--wrap=pool_create_nice,--wrap=pool_destroy,--wrap=pool_submit)
