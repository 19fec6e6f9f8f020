target_compile_options(frit_engine PRIVATE -fsanitize=fuzzer-no-link)
target_compile_options(frit_formats PRIVATE -fsanitize=fuzzer-no-link)

# Given as an object, it comes first in the link, and its definitions win over the engine's.
add_library(frit_language_harness OBJECT language.cpp)
target_link_libraries(frit_language_harness PRIVATE frit_engine frit_ir frit_runtime)
frit_test_program(frit_fuzz_language $<TARGET_OBJECTS:frit_language_harness>)
target_link_options(frit_fuzz_language PRIVATE -fsanitize=fuzzer LINKER:--allow-multiple-definition)

frit_test_program(frit_fuzz_files files.cpp)
target_link_options(frit_fuzz_files PRIVATE -fsanitize=fuzzer)
