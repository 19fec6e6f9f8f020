#pragma once

#include <cstdint>

// Every recursion in the interpreter is bounded by one of these. docs/language.md states them.
namespace frit::language {

/// Of brackets, blocks and operators in the text, and of lists within lists.
inline constexpr int max_nesting = 200;

inline constexpr int max_call_depth = 1000;

/// Deep calls from deep expressions are refused by their bytes of stack: those that they take, and
/// those that they must leave of the thread's stack, for the compiler.
inline constexpr std::int64_t max_stack_bytes = 4 << 20;
inline constexpr std::int64_t spare_stack_bytes = 512 << 10;
/// What evaluation may take of even the smallest stack, and what parsing must leave of it.
inline constexpr std::int64_t least_stack_bytes = 64 << 10;

inline constexpr const char* too_deep_for_stack =
    "the program is nested too deep for this thread's stack";

/// Of a list, tuple or string.
inline constexpr std::int64_t max_length = 50'000'000;

}  // namespace frit::language
