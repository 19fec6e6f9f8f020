#pragma once

#include <vector>

#include <frit/folds.hpp>

namespace frit::engine {

/// Calls the functions of a user's fold, which run when it is written and not for each element.
class FoldPart {
public:
  static Operands trace(const FoldFunction& part, std::vector<Tensor> tensors,
                        const FoldFunction::Context& context) {
    const FoldPart running;
    return part.call(std::move(tensors), context);
  }

  /// Whether this thread is inside one.
  static bool is_being_traced() { return depth > 0; }

  FoldPart(const FoldPart&) = delete;

private:
  FoldPart() { ++depth; }
  ~FoldPart() { --depth; }

  static inline thread_local int depth = 0;
};

}  // namespace frit::engine
