find_package(doctest REQUIRED)
find_package(Eigen3 3.4 REQUIRED NO_MODULE)

# The kinds of vector below the host's widest: SSE, and AVX2 on a host with AVX-512.
file(STRINGS /proc/cpuinfo cpu_flags REGEX "^flags" LIMIT_COUNT 1)
if(cpu_flags MATCHES " avx512f")
  set(lesser_cpus x86-64-v2 x86-64-v3)
elseif(cpu_flags MATCHES " avx")
  set(lesser_cpus x86-64-v2)
endif()

function(frit_test_on_each_cpu name)
  add_test(NAME ${name} COMMAND ${ARGN})
  foreach(cpu IN LISTS lesser_cpus)
    add_test(NAME ${name}_${cpu} COMMAND ${ARGN})
    set_tests_properties(${name}_${cpu} PROPERTIES ENVIRONMENT FRIT_CPU=${cpu})
  endforeach()
endfunction()

# Linked to the layers and not to the library, so that tests reach what the library hides.
function(frit_test_program name)
  add_executable(${name} ${ARGN} ${PROJECT_SOURCE_DIR}/tests/sanitizer_options.cpp)
  target_link_libraries(${name} PRIVATE frit_formats frit_engine frit_codegen frit_ir frit_runtime
                        frit_llvm doctest::doctest)
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
endfunction()

add_library(frit_test_support OBJECT main.cpp guard_pages.cpp)
target_link_libraries(frit_test_support PRIVATE frit_ir frit_runtime doctest::doctest)

add_subdirectory(stress)
if(FRIT_FUZZERS)
  add_subdirectory(fuzz)
endif()

file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp)
list(FILTER sources EXCLUDE REGEX "^[^/]*$|^(docs|fuzz|package|stress)/")
frit_test_program(frit_tests ${sources} fuzz/files.cpp $<TARGET_OBJECTS:frit_test_support>)
target_link_libraries(frit_tests PRIVATE Eigen3::Eigen)
target_compile_definitions(frit_tests PRIVATE FRIT_LLC="${LLVM_TOOLS_BINARY_DIR}/llc")
frit_test_on_each_cpu(unit frit_tests)
add_test(NAME light_headers COMMAND ${CMAKE_COMMAND} -DCOMPILER=${CMAKE_CXX_COMPILER}
         -DINCLUDE=${PROJECT_BINARY_DIR}/include/public
         -P ${CMAKE_CURRENT_SOURCE_DIR}/light_headers.cmake)
add_subdirectory(docs)
set(test_exports python3 ${CMAKE_CURRENT_SOURCE_DIR}/package/test_exports.py)
add_test(NAME package/exports COMMAND_EXPAND_LISTS COMMAND ${test_exports} $<TARGET_FILE:frit>
         $<TARGET_OBJECTS:frit_engine> $<TARGET_OBJECTS:frit_ir> $<TARGET_OBJECTS:frit_runtime>)
add_test(NAME package/formats_exports COMMAND_EXPAND_LISTS COMMAND ${test_exports}
         $<TARGET_FILE:frit_formats_library> $<TARGET_OBJECTS:frit_formats>)

# The rest drive the command from Python, with NumPy as the judge.
set(python ${CMAKE_COMMAND} -E env FRIT=$<TARGET_FILE:frit_command> PYTHONDONTWRITEBYTECODE=1
    ${PROJECT_BINARY_DIR}/venv/bin/python)
set(conformance ${CMAKE_CURRENT_SOURCE_DIR}/conformance)
add_test(NAME venv COMMAND ${PROJECT_SOURCE_DIR}/tools/venv ${PROJECT_BINARY_DIR}/venv
         ${conformance}/requirements.txt)
set_tests_properties(venv PROPERTIES FIXTURES_SETUP venv)

add_test(NAME command COMMAND ${python} ${CMAKE_CURRENT_SOURCE_DIR}/command/test_command.py)
add_test(NAME command/prompt COMMAND ${python} ${CMAKE_CURRENT_SOURCE_DIR}/command/test_prompt.py)
add_test(NAME command/bench COMMAND ${python} ${CMAKE_CURRENT_SOURCE_DIR}/command/test_bench.py)
foreach(name arrays images scripts tables)
  add_test(NAME files/${name} COMMAND ${python} ${CMAKE_CURRENT_SOURCE_DIR}/files/test_${name}.py)
endforeach()
add_test(NAME command/transcripts
         COMMAND ${python} ${CMAKE_CURRENT_SOURCE_DIR}/command/test_transcripts.py)
# To keep CI short, AVX2 on a wider host is left to the unit and stress tests.
list(REMOVE_ITEM lesser_cpus x86-64-v3)
file(GLOB case_files CONFIGURE_DEPENDS ${conformance}/cases/*.txt)
foreach(cases IN LISTS case_files)
  cmake_path(GET cases STEM name)
  frit_test_on_each_cpu(conformance/${name} ${python} ${conformance}/conform.py ${cases})
endforeach()

get_property(python_tests DIRECTORY PROPERTY TESTS)
list(FILTER python_tests INCLUDE REGEX "^(command|conformance/|files/)")
set_tests_properties(${python_tests} PROPERTIES FIXTURES_REQUIRED venv)
