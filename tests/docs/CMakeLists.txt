find_package(Python3 REQUIRED)

set(extractor ${CMAKE_CURRENT_SOURCE_DIR}/extract_snippets.py)
set(pages ${PROJECT_SOURCE_DIR}/docs/coming_from.md ${PROJECT_SOURCE_DIR}/docs/embedding.md)
add_custom_command(OUTPUT snippets.cpp DEPENDS ${extractor} ${pages}
                   COMMAND Python3::Interpreter ${extractor} snippets.cpp ${pages})
add_executable(frit_snippets snippets.cpp)
target_include_directories(frit_snippets PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(frit_snippets PRIVATE frit::frit Eigen3::Eigen)
target_compile_options(frit_snippets PRIVATE -O0)  # Eigen is slow to optimize
add_test(NAME docs/snippets COMMAND frit_snippets)
