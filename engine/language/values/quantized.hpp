#pragma once

#include <frit/quantized.hpp>

#include "engine/language/values/convert.hpp"

// A quantized array is a record. Where an ordinary array is expected, it is dequantized.
namespace frit::language {

bool is_quantized(const Value& value);
Value value_of(const Quantized& x);

template <>
Quantized to(Value value);

}  // namespace frit::language
