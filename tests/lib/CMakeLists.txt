set(library_folder ${PROJECT_SOURCE_DIR}/client/lib)

add_library(lib_peer STATIC peer.c)
target_include_directories(lib_peer PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_compile_definitions(lib_peer PRIVATE
  PROTOC_PATH="${PROTOC_C}" PROTO_FOLDER="${PROJECT_SOURCE_DIR}/proto")
target_link_libraries(lib_peer PUBLIC collide_static collide_base PkgConfig::CMOCKA)

foreach(topic connection request response)
  collide_test(lib_${topic} SOURCES ${topic}_test.c USES lib_peer)
endforeach()
target_link_options(test_lib_connection PRIVATE LINKER:--wrap=getaddrinfo)
collide_test(lib_session SOURCES session_test.c USES collide_static collide_base test_daemon)
add_library(lib_relay STATIC relay.c)
target_link_libraries(lib_relay PUBLIC collide_static collide_base test_daemon test_folder)
collide_test(lib_reconnect SOURCES reconnect_test.c USES lib_relay lib_peer)
collide_test(lib_outage SOURCES outage_test.c USES lib_relay collide_geometry)
collide_test(lib_allocation SOURCES allocation_test.c USES collide_static test_daemon)
target_link_options(test_lib_allocation PRIVATE
  LINKER:--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=posix_memalign,--wrap=mmap)

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)

add_executable(lib_example ${library_folder}/example.c)
target_link_libraries(lib_example PRIVATE collide_shared)
add_test(NAME lib_example COMMAND ${CMAKE_COMMAND}
  -DPROGRAM=$<TARGET_FILE:lib_example> -DSOURCE=${library_folder}/example.c
  -DGUIDE=${PROJECT_SOURCE_DIR}/docs/library.md -P ${CMAKE_CURRENT_SOURCE_DIR}/example.cmake)

add_executable(lib_example_game ${library_folder}/example_game.c)
target_link_libraries(lib_example_game PRIVATE collide_shared)
add_test(NAME lib_example_game COMMAND ${CMAKE_COMMAND}
  -DPROGRAM=$<TARGET_FILE:lib_example_game> -DSOURCE=${library_folder}/example_game.c
  -DGUIDE=${PROJECT_SOURCE_DIR}/docs/game-guide.md -P ${CMAKE_CURRENT_SOURCE_DIR}/guide.cmake)

add_test(NAME lib_exports COMMAND ${CMAKE_COMMAND}
  -DNM=${CMAKE_NM} -DLIBRARY=$<TARGET_FILE:collide_shared>
  -DHEADER=${library_folder}/include/collide/collide.h -P ${CMAKE_CURRENT_SOURCE_DIR}/exports.cmake)

include(CheckLanguage)
check_language(CXX)
if(CMAKE_CXX_COMPILER)
  enable_language(CXX)
  add_executable(lib_from_cpp from_cpp.cpp)
  target_compile_options(lib_from_cpp PRIVATE -std=c++11 -pedantic-errors)
  target_link_libraries(lib_from_cpp PRIVATE collide_shared)
  add_test(NAME lib_from_cpp COMMAND lib_from_cpp)
endif()
