#pragma once

#include <optional>

#include "engine/language/values/value.hpp"

namespace frit::language {

/// Whether its items would lie along an axis: a list, a tuple, a range or an iterator.
bool is_list_like(const Value& value);

/// Of the dtype that the items share, if none is given.
Tensor array_of_lists(Value lists, std::optional<DType> dtype);

/// `a.tolist()`.
Value lists_of_array(const Tensor& a);

}  // namespace frit::language
