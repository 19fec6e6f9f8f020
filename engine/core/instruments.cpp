#include "engine/core/instruments.hpp"

#include <utility>

#include "engine/core/plan_cache.hpp"
#include "runtime/host.hpp"

namespace frit::engine {

Counters& thread_counters() {
  static thread_local Counters counters;
  return counters;
}

Survey::Survey() : outer_(std::exchange(current, this)) {
  forget_plans();
}

WithoutFusion::WithoutFusion() : outer_most_bytes_(most_bytes) {
  static const std::int64_t limit = runtime::usable_memory_bytes() / 8;
  most_bytes = limit;
}

}  // namespace frit::engine
