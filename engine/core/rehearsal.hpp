#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <set>
#include <span>
#include <utility>
#include <vector>

#include <frit/form.hpp>
#include <frit/tensor.hpp>

// Compiling ahead of the first call.
namespace frit::engine {

/// Holds an entry in the cache of code, and tells it from others.
using Pin = std::shared_ptr<const void>;

/// While it lives, this thread's plans are made afresh and not cached, and their code is pinned.
class Rehearsal {
public:
  Rehearsal() : outer_(std::exchange(current, this)) {}
  Rehearsal(const Rehearsal&) = delete;
  ~Rehearsal() { current = outer_; }

  static inline constinit thread_local Rehearsal* current = nullptr;

  std::set<Pin> pins;

private:
  Rehearsal* outer_;
};

/// Makes the plan that evaluating a pending tensor would.
void plan_without_running(const Tensor& x);

/// The code that one function has had compiled ahead. It stays in the cache while this lives.
class PreparedCode {
public:
  /// Makes the plan for these placeholders, and does not run it.
  using Planner = std::function<void(std::span<const Tensor>)>;

  /// Plans for the forms at enough values of `varying`, up to `most`, to meet each variant.
  void prepare(const std::vector<Form>& forms, std::int64_t most, const Planner& plan);

private:
  std::set<Pin> pins_;
};

}  // namespace frit::engine
