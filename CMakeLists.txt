cmake_minimum_required(VERSION 3.22)
project(collide VERSION 0.1.0 DESCRIPTION "A networked collision query server" LANGUAGES C)

include(CMakeDependentOption)
option(COLLIDE_PROGRAMS "Build collided and collide, not only the library" ${PROJECT_IS_TOP_LEVEL})
cmake_dependent_option(COLLIDE_TESTS "Build the tests, the demo and the benchmarks"
                       ${PROJECT_IS_TOP_LEVEL} COLLIDE_PROGRAMS OFF)
option(COLLIDE_INSTALL "Give cmake --install its rules" ${PROJECT_IS_TOP_LEVEL})
option(COLLIDE_WERROR "Treat warnings as errors" OFF)
option(COLLIDE_AVX2 "On x86-64, also build AVX2 kernels and choose them at run time" ON)
set(COLLIDE_SANITIZE "" CACHE STRING "Sanitizers, such as address,undefined or thread")

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "Build type" FORCE)
endif()

include(cmake/compiler.cmake)
include(cmake/layers.cmake)
include(cmake/seal.cmake)

find_package(OpenSSL 3 REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
if(COLLIDE_PROGRAMS)
  pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET GLOBAL jansson)
endif()

# What the library links, for those who link the static one.
set(COLLIDE_SYSTEM_LIBRARIES ssl crypto protobuf-c qhull_r xxhash pthread m)

add_subdirectory(proto)
add_subdirectory(server)
add_subdirectory(client)
if(COLLIDE_INSTALL AND NOT COLLIDE_SANITIZE)
  add_subdirectory(packaging)
endif()
if(COLLIDE_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
