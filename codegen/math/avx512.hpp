#pragma once

#include <span>

#include "codegen/builder.hpp"

// Instructions that only AVX-512 has. Each part of an operand fills one register.

namespace frit::codegen::math::avx512 {

bool available(const Value& x);

/// How many elements of this size two registers hold.
int table_size(const Value& x);
/// The floats, as wide as the index, that its low bits pick from a table of `table_size` entries.
Value look_up(std::span<const double> table, const Value& index);

/// x * 2^floor(exponent), rounded once.
Value scale(const Value& x, const Value& exponent);
/// 1 / sqrt(x), with a relative error below 2^-14.
Value rough_reciprocal_root(const Value& x);
/// floor(log2(|x|)), as a float.
Value exponent(const Value& x);
/// x scaled by a power of two into [0.75, 1.5); 1 for zero and infinity, and NaN below zero.
Value significand(const Value& x);

}  // namespace frit::codegen::math::avx512
