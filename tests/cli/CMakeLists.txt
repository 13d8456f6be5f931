add_library(test_files STATIC measure.c scratch.c)
target_include_directories(test_files PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(test_files PUBLIC collide_import PkgConfig::CMOCKA)

add_library(test_program STATIC program.c)
target_link_libraries(test_program PUBLIC test_files PRIVATE PkgConfig::JANSSON)
target_compile_definitions(test_program PRIVATE COLLIDE_PATH="$<TARGET_FILE:collide_program>")

foreach(name formats gltf isolate polygon)
  collide_test(import_${name} SOURCES import_${name}.c USES test_files)
endforeach()

collide_test(cli_protojson SOURCES protojson.c USES collide_cli test_files)
collide_test(cli_offline SOURCES offline.c USES test_program)
collide_test(cli_online SOURCES online.c USES test_program test_daemon)
add_dependencies(test_cli_offline collide_program)
add_dependencies(test_cli_online collide_program collided)
