#pragma once

#include <map>

#include "codegen/place.hpp"

// Elements that lie near each other, moved as whole vectors and shuffled in registers.

namespace frit::codegen {

/// The fields' elements in the order of memory. Halving an even number saves most of the shuffles.
Vectors interleave(Builder& builder, const Vectors& fields, int lanes);

/// Each lane's record of a few neighbouring elements, such as the x, y and z of a point or one row
/// of a tile. They are loaded as whole vectors and shuffled apart.
class Records {
public:
  /// Whether records of `span` elements are close together, or else fill vectors evenly.
  static bool suit(const Place& place, std::int64_t span);
  /// Nothing is read past the first `span` elements of the last record.
  Records(Builder& builder, const Place& place, std::int64_t span, int lanes);

  Value field(std::int64_t position);

private:
  Vectors load_close(const Place& place, std::int64_t span) const;
  Vectors load_apart(const Place& place) const;
  /// The elements whose positions are `first` modulo `step`, a power of two.
  const Vectors& every(int step, int first);

  Builder& builder_;
  DType dtype_;
  int stride_;  // from one record to the next, once they are loaded
  int lanes_;
  bool is_reversed_;
  std::map<std::pair<int, int>, Vectors> selections_;
};

/// Vectors at a few consecutive positions, as a stencil reads them. Most such loads would straddle
/// two cache lines, so only some are loaded, and the others are shuffled out of those.
class Neighbours {
public:
  static bool suit(const Target& target, const Place& place, std::int64_t span, const Lanes& lanes);
  Neighbours(Builder& builder, const Place& place, std::int64_t span, Width width);

  Value at(std::int64_t position);

private:
  llvm::Value* vector_at(int start);

  Builder& builder_;
  Place place_;
  Width width_;
  int last_start_;
  std::map<int, llvm::Value*> vectors_;  // by their first elements
};

}  // namespace frit::codegen
