# A game's project, in C++ alone, that takes Collide from where it is installed or from git.
cmake_minimum_required(VERSION 3.22)
project(game LANGUAGES CXX)

if(COLLIDE_GIT)
  include(FetchContent)
  FetchContent_Declare(collide GIT_REPOSITORY ${COLLIDE_GIT} GIT_TAG main)
  FetchContent_MakeAvailable(collide)
else()
  find_package(collide 0.1 REQUIRED)
endif()

add_executable(game game.cpp)
target_link_libraries(game PRIVATE collide::collide)
add_executable(game_static game.cpp)
target_link_libraries(game_static PRIVATE collide::collide_static)
