# `cmake --install`, with packages for find_package and pkg-config, and `cpack`. All can be moved.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

function(frit_install_library target description requires)
  install(TARGETS ${target} EXPORT frit PUBLIC_HEADER DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/frit
          INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
  get_target_property(file ${target} OUTPUT_NAME)
  file(RELATIVE_PATH to_includes ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
  configure_file(cmake/library.pc.in ${file}.pc @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/${file}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endfunction()

frit_install_library(frit "${PROJECT_DESCRIPTION}" "")
if(TARGET frit_command)
  frit_install_library(frit_formats_library "CSV, PNG, TIFF and other files for frit" frit)
  install(TARGETS frit_command)
  file(RELATIVE_PATH to_libraries ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
  set_target_properties(frit_command PROPERTIES INSTALL_RPATH $ORIGIN/${to_libraries})
  set_target_properties(frit_formats_library PROPERTIES INSTALL_RPATH $ORIGIN)
endif()

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/frit)
install(EXPORT frit NAMESPACE frit:: FILE frit-targets.cmake DESTINATION ${package_folder})
write_basic_package_version_file(frit-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES cmake/frit-config.cmake ${PROJECT_BINARY_DIR}/frit-config-version.cmake
        DESTINATION ${package_folder})
install(DIRECTORY docs/ TYPE DOC)
install(FILES CHANGELOG.md TYPE DOC)

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR DEB)
  set(CPACK_SOURCE_GENERATOR "")
  set(CPACK_PACKAGE_CONTACT "The frit developers" CACHE STRING "The maintainer of the .deb")
  set(CPACK_STRIP_FILES ON)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_DESCRIPTION "The library, its headers and the frit command.")
  set(CPACK_DEBIAN_PACKAGE_SECTION math)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
  set(CPACK_DEBIAN_PACKAGE_DEPENDS libopenblas0-pthread)  # loaded on first use, and so not detected
  include(CPack)
endif()
