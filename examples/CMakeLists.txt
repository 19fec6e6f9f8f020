# Every example checks its own results, so each is also a test.
frit_programs(example TESTED)

file(GLOB scripts CONFIGURE_DEPENDS *.frit)
foreach(script IN LISTS scripts)
  cmake_path(GET script FILENAME name)
  add_test(NAME examples/${name} COMMAND frit_command ${script})
endforeach()
