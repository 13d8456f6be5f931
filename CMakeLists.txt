cmake_minimum_required(VERSION 3.22)
project(collide VERSION 0.1.0 DESCRIPTION "A networked collision query server" LANGUAGES C)

option(COLLIDE_TESTS "Build the tests, the demo and the benchmarks" ${PROJECT_IS_TOP_LEVEL})
option(COLLIDE_WERROR "Treat warnings as errors" OFF)
option(COLLIDE_AVX2 "On x86-64, also build AVX2 kernels and choose them at run time" ON)
set(COLLIDE_SANITIZE "" CACHE STRING "Sanitizers, such as address,undefined or thread")

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "Build type" FORCE)
endif()

include(cmake/compiler.cmake)
include(cmake/layers.cmake)

find_package(OpenSSL 3 REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET GLOBAL jansson)

add_subdirectory(proto)
add_subdirectory(server)
add_subdirectory(client)
if(COLLIDE_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
