# Makes the folder NAME a target, frit_NAME. Its headers are reached as "NAME/file.hpp" through an
# include folder that holds nothing else, so including a layer that is not used fails to compile.
# The headers in NAME/frit are public: they are also reached as <frit/file.hpp>.
function(frit_layer name)
  cmake_parse_arguments(layer "" "" "USES;PRIVATELY" ${ARGN})
  set(folder ${PROJECT_SOURCE_DIR}/${name})
  set(includes ${PROJECT_BINARY_DIR}/include)

  file(MAKE_DIRECTORY ${includes}/${name}/frit ${includes}/public/frit)
  file(CREATE_LINK ${folder} ${includes}/${name}/${name} SYMBOLIC)
  file(GLOB public_headers CONFIGURE_DEPENDS RELATIVE ${folder} ${folder}/frit/*.hpp)
  foreach(header IN LISTS public_headers)
    file(CREATE_LINK ${folder}/${header} ${includes}/${name}/${header} SYMBOLIC)
    file(CREATE_LINK ${folder}/${header} ${includes}/public/${header} SYMBOLIC)
  endforeach()

  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  add_library(frit_${name} OBJECT ${sources})
  target_include_directories(frit_${name} PUBLIC ${includes}/${name})
  target_link_libraries(frit_${name} PUBLIC ${layer_USES} PRIVATE ${layer_PRIVATELY})
endfunction()
