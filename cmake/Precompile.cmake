# Much of a file's compile time goes to the headers of other libraries.
set(common_headers <algorithm> <array> <atomic> <bit> <chrono> <cmath> <complex> <filesystem>
    <functional> <map> <memory> <mutex> <numeric> <optional> <random> <ranges> <set> <span>
    <sstream> <stop_token> <string> <thread> <unordered_map> <variant> <vector> <fmt/format.h>
    <fmt/ranges.h>)

foreach(target IN ITEMS frit_ir frit_codegen frit_engine frit_formats frit_tests frit_stress)
  target_precompile_headers(${target} PRIVATE ${common_headers})
endforeach()
target_precompile_headers(frit_codegen PRIVATE <llvm/IR/IRBuilder.h> <llvm/IR/Module.h>)

# The reference interpreter takes most of the tests' time, so it is optimized in every build.
set_source_files_properties(ir/dtype.cpp ir/evaluate.cpp ir/interpret.cpp ir/scalar.cpp
                            PROPERTIES COMPILE_OPTIONS -O2 SKIP_PRECOMPILE_HEADERS ON)
