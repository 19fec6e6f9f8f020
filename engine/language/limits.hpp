#pragma once

#include <cstddef>
#include <cstdint>

// Every recursion in the interpreter is bounded by one of these. docs/language.md states them.
namespace frit::language {

/// Of brackets, blocks and operators in the text, and of lists within lists.
inline constexpr int max_nesting = 200;

inline constexpr int max_call_depth = 1000;

/// Deep calls from deep expressions are refused by their bytes. Half of a usual thread's stack is
/// left for the compiler.
inline constexpr std::size_t max_stack_bytes = std::size_t{4} << 20;

/// Of a list, tuple or string.
inline constexpr std::int64_t max_length = 50'000'000;

}  // namespace frit::language
