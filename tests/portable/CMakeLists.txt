# A project of its own, with only the engine's layers, so that a cross build needs no library but
# qhull. See ./run.
cmake_minimum_required(VERSION 3.22)
project(collide_portable VERSION 0 LANGUAGES C)

set(root ${PROJECT_SOURCE_DIR}/../..)
set(COLLIDE_AVX2 ON)
include(${root}/cmake/compiler.cmake)
include(${root}/cmake/layers.cmake)
find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)

foreach(layer base geometry surface shape world)
  add_subdirectory(${root}/server/${layer} ${layer})
endforeach()

set(scene rig.c scene.c scene_record.c specimen.c)
list(TRANSFORM scene PREPEND ${root}/tests/unit/world/)
add_executable(scene-hash scene_hash.c ${scene})
target_include_directories(scene-hash PRIVATE ${root}/tests)
target_link_libraries(scene-hash PRIVATE collide_world)
