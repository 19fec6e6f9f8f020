#pragma once

#include <vector>

#include "engine/language/values/value.hpp"

namespace frit::language {

/// The tensors in a value, however it nests them.
std::vector<Tensor> tensors_in(Value value);

}  // namespace frit::language
