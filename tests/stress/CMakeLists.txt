file(GLOB sources CONFIGURE_DEPENDS *_test.cpp)
frit_test_program(frit_stress ${sources} process.cpp $<TARGET_OBJECTS:frit_test_support>)

# Each file has a process of its own, since some measure or end theirs.
foreach(source IN LISTS sources)
  string(REGEX REPLACE ".*/(.*)_test.cpp" "\\1" name ${source})
  if(name MATCHES "guard_pages|same_bits|large")
    frit_test_on_each_cpu(stress/${name} frit_stress --source-file=${source})
  else()
    add_test(NAME stress/${name} COMMAND frit_stress --source-file=${source})
  endif()
endforeach()

add_executable(frit_exit_program exit_program.cpp)
target_link_libraries(frit_exit_program PRIVATE frit::frit doctest::doctest Threads::Threads)
target_include_directories(frit_exit_program PRIVATE ..)
target_compile_definitions(frit_exit_program PRIVATE DOCTEST_CONFIG_DISABLE)
add_test(NAME stress/exit COMMAND frit_exit_program)

# A hang, or time that grows too fast, fails here.
get_property(tests DIRECTORY PROPERTY TESTS)
set_tests_properties(${tests} PROPERTIES TIMEOUT 600)
# The longest starts first.
set_tests_properties(stress/resident PROPERTIES COST 100)
