#pragma once

#include <cstddef>
#include <cstdint>

// Every recursion in the interpreter is bounded by one of these. docs/language.md states them.
namespace frit::language {

/// Of brackets, blocks and operators in the text, and of lists within lists.
inline constexpr int max_nesting = 200;

inline constexpr int max_call_depth = 1000;

/// Deep calls from deep expressions are refused by their bytes: those that they take, and those
/// that they must leave of the thread's stack, for one more expression and for the compiler.
inline constexpr std::size_t max_stack_bytes = std::size_t{4} << 20;
inline constexpr std::int64_t spare_stack_bytes = 512 << 10;

/// Of a list, tuple or string.
inline constexpr std::int64_t max_length = 50'000'000;

}  // namespace frit::language
