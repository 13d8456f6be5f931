# Sets `out` to the targets of this build that `target` links, directly or not.
function(collide_linked_targets target out)
  set(found "")
  set(waiting ${target})
  while(waiting)
    list(POP_FRONT waiting next)
    get_target_property(links ${next} LINK_LIBRARIES)
    list(FILTER links INCLUDE REGEX "^collide_")
    list(REMOVE_ITEM links ${found} ${target})
    list(APPEND found ${links})
    list(APPEND waiting ${links})
  endwhile()
  set(${out} ${found} PARENT_SCOPE)
endfunction()

# collide_sealed_library(NAME OBJECT_LIBRARY)
#
# Makes a static library of one object, which holds the object library and what it needs of the
# layers. Only cld_ names stay global, so that a game may have its own arena_alloc.
function(collide_sealed_library name objects)
  collide_linked_targets(${objects} layers)
  list(TRANSFORM layers REPLACE ".+" "$<TARGET_FILE:\\0>" OUTPUT_VARIABLE archives)
  set(whole ${CMAKE_CURRENT_BINARY_DIR}/collide.o)
  add_custom_command(
    OUTPUT ${whole}
    COMMAND ${CMAKE_C_COMPILER} -r -nostdlib -o ${whole}.open $<TARGET_OBJECTS:${objects}>
            -Wl,--start-group ${archives} -Wl,--end-group
    COMMAND ${CMAKE_OBJCOPY} --wildcard --keep-global-symbol=cld_* ${whole}.open ${whole}
    DEPENDS ${objects} $<TARGET_OBJECTS:${objects}> ${layers}
    COMMENT "Hiding the static library's internal names"
    COMMAND_EXPAND_LISTS VERBATIM)
  add_library(${name} STATIC ${whole})
  set_target_properties(${name} PROPERTIES LINKER_LANGUAGE C)
endfunction()
