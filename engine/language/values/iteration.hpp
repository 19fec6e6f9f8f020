#pragma once

#include <cstdint>
#include <optional>

#include "engine/language/values/value.hpp"
#include "runtime/job.hpp"

namespace frit::language {

/// Python's `len`, of whatever has one.
std::optional<std::int64_t> length(const Value& value);

/// Python's `iter`. Like Python's, it sees changes made to a list or an array on the way.
Iterator iterate(Value iterable);

/// Calls `visit(item)` for each item until it returns false, as a job that can be interrupted.
template <class Visit>
void for_each_item(const Iterator& items, const Visit& visit) {
  runtime::Job job(items.expected);
  for (std::int64_t done = 0; std::optional<Value> item = items.next(); ++done) {
    job.reach(done);
    if (!visit(std::move(*item))) {
      return;
    }
  }
}

}  // namespace frit::language
