#pragma once

#include <random>
#include <string>
#include <vector>

#include <frit/frit.hpp>

namespace frit::testing {

/// Builds a seeded random expression graph. Its floats are small whole numbers or NaN, on which
/// every order of summation gives the same answer, so results can be compared exactly.
class RandomProgram {
public:
  static constexpr std::int64_t usual_elements = 40'000;

  /// With more elements than usual, its first input comes near that size.
  explicit RandomProgram(unsigned seed, std::int64_t most_elements = usual_elements);

  const std::vector<Tensor>& inputs() const { return inputs_; }
  /// The last few values computed.
  std::vector<Tensor> outputs();
  /// A view of `x` with a shape that is no larger, somewhere in it and perhaps flipped.
  Tensor window(Tensor x, const Shape& shape, bool may_flip = true);
  int below(std::int64_t bound);
  /// Positions along an axis of the extent, some of them negative.
  Tensor random_indices(const Shape& shape, std::int64_t extent);

private:
  Shape random_shape();
  DType random_dtype();
  Tensor random_input(const Shape& shape);
  Tensor pick();
  Tensor partner_for(const Tensor& x);
  Tensor combined(const Tensor& x, const Tensor& y);
  Tensor random_map(const Tensor& x);
  /// Another input, with extents that the program has already, so that it can share their loops.
  Tensor random_relative(const Tensor& x);
  /// A map of `x` and any earlier value.
  Tensor random_meeting(const Tensor& x);
  Tensor random_windows(const Tensor& x);
  Tensor random_view(const Tensor& x);
  Tensor random_stencil(const Tensor& x);
  Tensor random_reduction(const Tensor& x);
  Tensor random_join(const Tensor& x);
  Tensor random_gather(const Tensor& x);
  Tensor random_scan(const Tensor& x);

  std::mt19937 generator_;
  std::int64_t most_elements_;
  std::vector<Tensor> inputs_;
  std::vector<Tensor> values_;
};

}  // namespace frit::testing
