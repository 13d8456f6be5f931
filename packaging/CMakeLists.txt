include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/collide)
write_basic_package_version_file(collide-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(TARGETS collide_shared collide_sealed EXPORT collide
        INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(EXPORT collide FILE collide-config.cmake NAMESPACE collide:: DESTINATION ${package_folder})
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/collide-config-version.cmake DESTINATION ${package_folder})
install(DIRECTORY ../client/lib/include/collide TYPE INCLUDE)
install(FILES ../proto/collide.proto DESTINATION ${CMAKE_INSTALL_DATADIR}/collide)
install(FILES man/libcollide.3 DESTINATION ${CMAKE_INSTALL_MANDIR}/man3)
install(FILES ../LICENSE ../README.md TYPE DOC)
install(DIRECTORY ../docs TYPE DOC)

list(TRANSFORM COLLIDE_SYSTEM_LIBRARIES PREPEND -l OUTPUT_VARIABLE private_libraries)
list(JOIN private_libraries " " private_libraries)
configure_file(prefixed.cmake.in prefixed.cmake @ONLY)
install(SCRIPT ${CMAKE_CURRENT_BINARY_DIR}/prefixed.cmake)

if(NOT COLLIDE_PROGRAMS)
  return()
endif()

install(TARGETS collided collide_program)
install(DIRECTORY ${PROJECT_BINARY_DIR}/share/collide/viewer DESTINATION share/collide OPTIONAL)
install(DIRECTORY ../config TYPE DOC)
install(FILES ../config/collide.sysusers DESTINATION lib/sysusers.d RENAME collide.conf)
foreach(program collide collided)
  install(FILES completion.bash DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions
          RENAME ${program})
endforeach()

# These manuals are made from what the programs say of themselves, so they must be able to run.
if(NOT CMAKE_CROSSCOMPILING)
  set(pages ${CMAKE_CURRENT_BINARY_DIR}/man)
  add_custom_command(
    OUTPUT ${pages}/collide.1 ${pages}/collided.1 ${pages}/collided.conf.5
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/man/write ${pages} $<TARGET_FILE:collide_program>
            $<TARGET_FILE:collided>
    DEPENDS collide_program collided ../config/collided.conf man/write man/help.awk man/keys.awk
            man/collide.1.in man/collided.1.in man/collided.conf.5.in
    COMMENT "Writing the man pages"
    VERBATIM)
  add_custom_target(collide_manuals ALL DEPENDS ${pages}/collide.1)
  install(FILES ${pages}/collide.1 ${pages}/collided.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
  install(FILES ${pages}/collided.conf.5 DESTINATION ${CMAKE_INSTALL_MANDIR}/man5)
endif()
