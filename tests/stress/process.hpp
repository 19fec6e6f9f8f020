#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>

namespace frit::testing {

/// Runs `work` in a child process, and says how that ended: "ok" if it returned true.
std::string outcome_in_child(const std::function<bool()>& work);

/// Calls `work(number)` on this many threads, which all start together.
void on_threads(int count, const std::function<void(int)>& work);

/// Runs `work` on a thread with a stack of this size, and passes on its exception.
void on_stack_of(std::size_t bytes, const std::function<void()>& work);

std::int64_t resident_bytes();

}  // namespace frit::testing
