#pragma once

#include <frit/tensor.hpp>

namespace frit::engine {

/// Assigns while a function is traced, when nothing can be stored. The target's cell takes on a new
/// definition: its old elements, joined around the new ones.
void assign_traced(const Tensor& target, Tensor values);

}  // namespace frit::engine
