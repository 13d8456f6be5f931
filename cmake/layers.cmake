# collide_layer(NAME [HOT] SOURCES file... [WIDE file...] [BELOW target...] [USES target...])
#
# Makes the library collide_NAME from the current directory. Its headers are reachable as
# "NAME/file.h" only by targets that link it, so an include that goes up the layers fails to
# compile. BELOW is passed on to those targets; USES is not. WIDE files are compiled once for each
# instruction set. A HOT layer trades size for speed.
function(collide_layer name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "HOT" "" "SOURCES;WIDE;BELOW;USES")
  set(include_root ${PROJECT_BINARY_DIR}/layers/${name}.d)
  file(MAKE_DIRECTORY ${include_root})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${include_root}/${name} SYMBOLIC)

  add_library(collide_${name} STATIC ${arg_SOURCES} ${arg_WIDE})
  target_include_directories(collide_${name} PUBLIC ${include_root})
  target_link_libraries(collide_${name} PUBLIC ${arg_BELOW} PRIVATE ${arg_USES})
  set(options "$<$<BOOL:${arg_HOT}>:${COLLIDE_HOT_OPTIONS}>")
  target_compile_options(collide_${name} PRIVATE "${options}")

  if(arg_WIDE AND COLLIDE_WITH_AVX2)
    add_library(collide_${name}_avx2 OBJECT ${arg_WIDE})
    target_include_directories(collide_${name}_avx2 PRIVATE ${include_root})
    target_link_libraries(collide_${name}_avx2 PRIVATE ${arg_BELOW} ${arg_USES})
    target_compile_options(collide_${name}_avx2 PRIVATE -mavx2 "${options}")
    target_compile_definitions(collide_${name}_avx2 PRIVATE WIDE_AVX2)
    target_sources(collide_${name} PRIVATE $<TARGET_OBJECTS:collide_${name}_avx2>)
  endif()
endfunction()
