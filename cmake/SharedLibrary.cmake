# Makes the shared library libFILE.so, known as frit::AS, out of LAYERS. It exports only what their
# public headers declare.
function(frit_shared_library target)
  cmake_parse_arguments(library "" "AS;FILE" "LAYERS" ${ARGN})
  add_library(${target} SHARED)
  add_library(frit::${library_AS} ALIAS ${target})
  set_target_properties(${target} PROPERTIES EXPORT_NAME ${library_AS} OUTPUT_NAME ${library_FILE}
                        VERSION ${PROJECT_VERSION}
                        SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})

  set(headers)
  foreach(layer IN LISTS library_LAYERS)
    target_link_libraries(${target} PRIVATE frit_${layer})
    file(GLOB layer_headers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/${layer}/frit/*.hpp)
    list(APPEND headers ${layer_headers})
  endforeach()
  set_property(TARGET ${target} PROPERTY PUBLIC_HEADER ${headers})

  set(writer ${PROJECT_SOURCE_DIR}/cmake/VersionScript.cmake)
  set(script ${PROJECT_BINARY_DIR}/${library_FILE}.map)
  add_custom_command(OUTPUT ${script} DEPENDS ${writer} ${headers} VERBATIM
                     COMMAND ${CMAKE_COMMAND} "-DHEADERS=${headers}" -DOUTPUT=${script} -P ${writer})
  target_sources(${target} PRIVATE ${script})
  set_property(TARGET ${target} PROPERTY LINK_DEPENDS ${script})
  # It is never unloaded, since the pool's threads and the threads' own data outlive a dlclose.
  target_link_options(${target} PRIVATE LINKER:--version-script=${script} LINKER:--gc-sections
                      LINKER:-Bsymbolic-functions LINKER:-z,nodelete)
endfunction()
