#pragma once

#include <algorithm>
#include <cmath>

#include "engine/core/evaluate.hpp"
#include "engine/core/plan_cache.hpp"
#include "support.hpp"

// For comparing compiled code with the reference interpreter.
namespace frit::testing {

/// Every NaN is the same, and so are both zeros, between which min and max may choose.
inline bool are_equal(const Tensor& a, const Tensor& b) {
  if (!is_float(a.dtype()) || a.dtype() != b.dtype() || a.shape() != b.shape()) {
    return have_same_bits(a, b);
  }
  return std::ranges::equal(numbers(a), numbers(b), [](double x, double y) {
    return x == y || (std::isnan(x) && std::isnan(y));
  });
}

inline bool is_as_interpreted(const Tensor& pending) {
  const Tensor expected = engine::interpret(pending);
  return are_equal(pending.copy(), expected);
}

/// The same view of a copy that has no memory before its lowest element or after its highest.
inline Tensor without_margins(const Tensor& x) {
  const ir::Span span = ir::span_of(x.shape(), x.strides(), 0);
  const Tensor memory = empty({span.size()}, x.dtype());
  std::memcpy(memory.mutable_raw_data(),
              static_cast<const std::byte*>(x.raw_data()) + span.low * itemsize(x.dtype()),
              memory.nbytes());
  return engine::Handle::restride(memory, x.shape(), x.strides(), -span.low);
}

/// While it lives, small programs are lowered as large ones are: into windows, past the cache.
class TinyCaches {
public:
  explicit TinyCaches(bool is_wanted) {
    if (is_wanted) {
      engine::machine().cache_bytes = 8192;
      engine::machine().core_cache_bytes = 1024;
    }
  }
  TinyCaches(const TinyCaches&) = delete;
  ~TinyCaches() { engine::machine() = real_; }

private:
  ir::Machine real_ = engine::machine();
};

}  // namespace frit::testing
