#pragma once

#include <cstdint>
#include <optional>

#include <frit/tensor.hpp>

namespace frit::random {

/// The shape of a draw. Without one, it is that of the parameters broadcast together.
using Size = std::optional<Shape>;

struct ChoiceOptions {
  bool replace = true;
  std::optional<Tensor> p;  ///< the probability of each item; equal if absent
  int axis = 0;
};

/// Random tensors, lazy and fused like any other. Each element is a function of the seed, the
/// number of the draw and its own position, so values never depend on when or where they are
/// computed. The stream is frit's own. One thread may use a generator at a time.
class Generator {
public:
  /// Every pair of seed and stream gives other numbers. `draws` is how many calls to skip.
  explicit Generator(std::uint64_t seed, std::uint64_t stream = 0, std::uint64_t draws = 0)
      : seed_(seed), stream_(stream), draws_(draws) {}

  /// Uniform in [0, 1), as float32 or float64.
  Tensor random(const Shape& size = {}, DType dtype = float64);
  Tensor uniform(Operand low = 0, Operand high = 1, const Size& size = {});
  Tensor standard_normal(const Shape& size = {}, DType dtype = float64);
  Tensor normal(Operand mean = 0, Operand deviation = 1, const Size& size = {});
  Tensor lognormal(Operand mean = 0, Operand deviation = 1, const Size& size = {});
  Tensor standard_exponential(const Shape& size = {}, DType dtype = float64);
  Tensor exponential(Operand scale = 1, const Size& size = {});
  /// Uniform in [low, high), or with `endpoint`, in [low, high].
  Tensor integers(Operand low, Operand high, const Size& size = {}, DType dtype = int64,
                  bool endpoint = false);

  /// Positions below `count`.
  Tensor choice(std::int64_t count, const Shape& size = {}, const ChoiceOptions& options = {});
  /// Items along an axis, which the axes of `size` replace.
  Tensor choice(Tensor items, const Shape& size = {}, const ChoiceOptions& options = {});
  /// The numbers below `count` in a random order.
  Tensor permutation(std::int64_t count);
  Tensor permutation(Tensor x, int axis = 0);
  /// The same in place.
  void shuffle(const Tensor& x, int axis = 0);

private:
  struct Bits {
    Tensor first;
    Tensor second;
  };

  /// 128 bits for each element. Every public function takes exactly one such draw.
  Bits draw(const Shape& shape);
  Tensor distinct(std::int64_t count, std::int64_t wanted);

  std::uint64_t seed_;
  std::uint64_t stream_;
  std::uint64_t draws_;
};

/// Without a seed, one comes from the operating system.
Generator default_rng(std::optional<std::uint64_t> seed = {});
std::uint64_t entropy();

// NumPy's older spelling, on a generator that belongs to the calling thread.
Generator& thread_generator();
void seed(std::optional<std::uint64_t> seed = {});
Tensor rand(const Shape& size = {});
Tensor randn(const Shape& size = {});
Tensor randint(Operand low, Operand high, const Size& size = {}, DType dtype = int64);

}  // namespace frit::random
