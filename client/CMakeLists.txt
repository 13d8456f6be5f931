add_subdirectory(lib)
add_subdirectory(import)
add_subdirectory(cli)
