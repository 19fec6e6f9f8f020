# cmake -DHEADERS=a.hpp;b.hpp -DOUTPUT=file -P VersionScript.cmake
#
# Writes a linker version script that exports what the headers declare, and nothing else. It relies
# on their format: a declaration in a namespace starts in the first column.

function(append_mangled variable identifier)
  string(LENGTH ${identifier} length)
  set(${variable} "${${variable}}${length}${identifier}" PARENT_SCOPE)
endfunction()

set(patterns)
foreach(header IN LISTS HEADERS)
  file(READ ${header} text)
  string(REGEX REPLACE "\\[\\[[a-z_:]+\\]\\] " "" text "${text}")  # attributes
  string(REGEX REPLACE "[][;\\]" " " text "${text}")  # CMake's lists would take these as syntax
  string(REGEX REPLACE "\nnamespace [a-z_]+ {\n[^\n]*\n}\n" "\n" text "${text}")  # only names a class
  string(REGEX MATCHALL "\n[A-Za-z}][^\n]*" lines "${text}")
  set(scope "")
  set(outer_scopes)
  foreach(line IN LISTS lines)
    set(name "${scope}")
    if(line MATCHES "^\nnamespace ([a-z_:]+) {")
      list(APPEND outer_scopes "/${scope}")
      string(REPLACE "::" ";" parts ${CMAKE_MATCH_1})
      foreach(part IN LISTS parts)
        append_mangled(scope ${part})
      endforeach()
    elseif(line MATCHES "^\n}  // namespace")
      list(POP_BACK outer_scopes scope)
      string(SUBSTRING ${scope} 1 -1 scope)
    elseif(scope STREQUAL "")
      continue()
    elseif(line MATCHES "^\n(class|struct) ([A-Za-z0-9]+) (final )?[:{]")
      append_mangled(name ${CMAKE_MATCH_2})
      # Members, those qualified by const or a reference, and the type's tables.
      list(APPEND patterns _ZN${name}* "_ZN[KOR]${name}*" "_ZNK[OR]${name}*" "_ZT[ISV]N${name}*")
    elseif(line MATCHES "operator")
      list(APPEND patterns "_ZN${scope}[a-z]*")
    elseif(line MATCHES "([a-z_][a-z_0-9]*)\\(")
      append_mangled(name ${CMAKE_MATCH_1})
      list(APPEND patterns "_ZN${name}[BEI]*")
    endif()
  endforeach()
endforeach()

list(REMOVE_DUPLICATES patterns)
list(JOIN patterns ";\n    " listed)
file(WRITE ${OUTPUT} "{\n  global:\n    ${listed};\n  local: *;\n};\n")
