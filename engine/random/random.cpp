#include <cmath>
#include <numbers>
#include <random>

#include <frit/creation.hpp>
#include <frit/elementwise.hpp>
#include <frit/random.hpp>
#include <frit/reductions.hpp>

#include "engine/core/build.hpp"
#include "engine/core/fold_part.hpp"
#include "engine/core/shape.hpp"
#include "engine/random/threefry.hpp"
#include "ir/error.hpp"
#include "ir/float_mode.hpp"
#include "runtime/per_thread.hpp"

// The distributions. None rejects and tries again, so each is a plain expression of its bits.
namespace frit::random {
namespace {

using namespace engine;

constexpr std::uint64_t low_half = 0xFFFF'FFFF;

Tensor upper_half(Tensor words) {
  return shifted(Op::right_shift, std::move(words), 32);
}

/// A multiple of 2^-24 or 2^-53 in [0, 1).
Tensor unit(Tensor bits, DType dtype = float64) {
  const int digits = dtype == float32 ? 24 : 53;
  Tensor whole = astype(shifted(Op::right_shift, std::move(bits), 64 - digits),
                        dtype == float32 ? int32 : int64);
  return astype(std::move(whole), dtype) * std::ldexp(1.0, -digits);
}

/// `-log(u)` for a uniform `u` in (0, 1]. It is made from 63 bits in either dtype, and floats are
/// densest near zero, so the tail goes on to 43.
Tensor unit_exponential(Tensor bits, DType dtype) {
  Tensor whole = astype(shifted(Op::right_shift, std::move(bits), 1) | 1, int64);
  return 0 - log(astype(std::move(whole), dtype) * 0x1p-63);
}

DType checked_float(std::string_view function, DType dtype) {
  if (dtype != float32 && dtype != float64) {
    fail("{}: the dtype must be float32 or float64, not {}", function, name(dtype));
  }
  return dtype;
}

Shape shape_of(std::string_view function, const Size& size, const Operand& a, const Operand& b) {
  Shape common;
  for (const Tensor* parameter : {a.tensor(), b.tensor()}) {
    if (parameter != nullptr && is_complex(parameter->dtype())) {
      fail("{}: a parameter cannot be complex", function);
    }
    common = parameter != nullptr ? broadcast_shapes(common, parameter->shape()) : common;
  }
  if (size && !broadcasts_to(common, *size)) {
    fail("{}: parameters of shape {} do not broadcast to the size {}", function, to_string(common),
         to_string(*size));
  }
  return size.value_or(common);
}

Operand as_float64(Operand x) {
  return x.tensor() != nullptr ? Operand(with_dtype(std::move(*x.tensor()), float64))
                               : Operand(x.number().as<double>());
}

void require_not_negative(std::string_view function, std::string_view what, const Operand& x) {
  const ir::StandardFloats standard;
  if (x.tensor() != nullptr ? any(*x.tensor() < 0).item<bool>() : x.number().as<double>() < 0) {
    fail("{}: {} cannot be negative", function, what);
  }
}

/// `high - low`, without a kernel if both are bare numbers.
Operand difference(const Operand& high, const Operand& low) {
  if (high.tensor() != nullptr || low.tensor() != nullptr) {
    return high - low;
  }
  return high.number().as<double>() - low.number().as<double>();
}

/// The upper 64 of the 96 bits of a product, where `small` is at most 2^32.
Tensor short_product(const Tensor& words, const Tensor& small) {
  return upper_half(words) * small + upper_half((words & low_half) * small);
}

/// The upper 64 bits of a product.
Tensor high_product(const Tensor& a, const Tensor& b) {
  const Tensor middle = short_product(a, b & low_half);
  return upper_half(a) * upper_half(b) + upper_half(middle) +
         upper_half((a & low_half) * upper_half(b) + (middle & low_half));
}

using Wide = __int128_t;

Wide exact(Scalar bound) {
  return is_unsigned(bound.dtype()) ? Wide{bound.as<std::uint64_t>()} : bound.as<std::int64_t>();
}

/// Floats are cut to whole numbers, as in NumPy. One number becomes a bare one.
Operand whole_bound(Operand bound) {
  Tensor* tensor = bound.tensor();
  if (tensor != nullptr && tensor->ndim() > 0) {
    return with_dtype(*tensor, is_integer(tensor->dtype()) ? tensor->dtype() : int64);
  }
  const Scalar number = tensor != nullptr ? tensor->item() : bound.number();
  if (is_float(number.dtype()) && !(std::abs(number.as<double>()) < 0x1p63)) {
    fail("integers: the bound {} is out of range", to_string(number));
  }
  return is_integer(number.dtype()) ? number : number.cast(int64);
}

/// Checks the bounds, and returns at least the number of values between any pair of them.
Wide checked_width(const Operand& low, const Operand& high, DType dtype, bool endpoint) {
  const Wide first = exact(low.tensor() != nullptr ? min(*low.tensor()).item() : low.number());
  const Wide end =
      exact(high.tensor() != nullptr ? max(*high.tensor()).item() : high.number()) + endpoint;
  const Wide values = dtype == bool_ ? 2 : Wide{1} << (8 * itemsize(dtype));
  const Wide least = is_signed(dtype) ? -values / 2 : 0;
  if (first < least || end > least + values) {
    fail("integers: {} is out of bounds for {}", first < least ? "low" : "high", name(dtype));
  }
  const bool has_array = low.tensor() != nullptr || high.tensor() != nullptr;
  if (has_array ? any(endpoint ? low > high : low >= high).item<bool>() : end <= first) {
    fail("integers: low must be {} high", endpoint ? "at most" : "less than");
  }
  return end - first;
}

Operand wrapped_to_uint64(const Operand& x) {
  return x.tensor() != nullptr ? Operand(with_dtype(*x.tensor(), uint64)) : x.number().cast(uint64);
}

}  // namespace

Generator::Bits Generator::draw(const Shape& shape) {
  if (current_trace() != 0 || FoldPart::is_being_traced()) {
    fail(
        "random numbers cannot be drawn inside a compiled function or a fold, which is traced once "
        "and would repeat them; draw them outside, and pass them in");
  }
  auto [first, second] = threefry({seed_, stream_}, draws_++, shape);
  return {std::move(first), std::move(second)};
}

Tensor Generator::random(const Shape& size, DType dtype) {
  checked_float("random", dtype);
  return unit(draw(size).first, dtype);
}

Tensor Generator::uniform(Operand low, Operand high, const Size& size) {
  const ir::StandardFloats standard;
  const Shape shape = shape_of("uniform", size, low, high);
  low = as_float64(std::move(low));
  Operand width = difference(as_float64(std::move(high)), low);
  if (width.tensor() != nullptr ? !all(isfinite(*width.tensor())).item<bool>()
                                : !std::isfinite(width.number().as<double>())) {
    fail("uniform: high - low must be finite");
  }
  require_not_negative("uniform", "high - low", width);
  return std::move(low) + std::move(width) * random(shape);
}

// Box and Muller's method.
Tensor Generator::standard_normal(const Shape& size, DType dtype) {
  checked_float("standard_normal", dtype);
  Bits bits = draw(size);
  return sqrt(2 * unit_exponential(std::move(bits.first), dtype)) *
         cos(2 * std::numbers::pi * unit(std::move(bits.second), dtype));
}

Tensor Generator::normal(Operand mean, Operand deviation, const Size& size) {
  const Shape shape = shape_of("normal", size, mean, deviation);
  require_not_negative("normal", "the scale", deviation);
  return std::move(mean) + std::move(deviation) * standard_normal(shape);
}

Tensor Generator::lognormal(Operand mean, Operand deviation, const Size& size) {
  return exp(normal(std::move(mean), std::move(deviation), size));
}

Tensor Generator::standard_exponential(const Shape& size, DType dtype) {
  checked_float("standard_exponential", dtype);
  return unit_exponential(draw(size).first, dtype);
}

Tensor Generator::exponential(Operand scale, const Size& size) {
  const Shape shape = shape_of("exponential", size, scale, 0);
  require_not_negative("exponential", "the scale", scale);
  return std::move(scale) * standard_exponential(shape);
}

// The bits are a fraction, which is multiplied by the number of values and rounded down. They
// outnumber that number's bits by 32 or more, so no probability is off by over 2^-32 of itself.
Tensor Generator::integers(Operand low, Operand high, const Size& size, DType dtype,
                           bool endpoint) {
  if (!is_integer(dtype) && dtype != bool_) {
    fail("integers: the dtype must be an integer or bool, not {}", name(dtype));
  }
  const Shape shape = shape_of("integers", size, low, high);
  const Bits bits = draw(shape);
  if (bits.first.size() == 0) {
    return empty(shape, dtype);
  }
  low = whole_bound(std::move(low));
  high = whole_bound(std::move(high));
  const Wide width = checked_width(low, high, dtype, endpoint);

  low = wrapped_to_uint64(low);
  const Tensor count = low.tensor() != nullptr || high.tensor() != nullptr
                           ? wrapped_to_uint64(high) - low + endpoint
                           : scalar(static_cast<std::uint64_t>(width));
  Tensor offset;
  if (width <= Wide{1} << 32) {
    offset = upper_half(short_product(bits.first, count));
  } else {
    const Tensor below = short_product(count, upper_half(bits.second));
    offset = high_product(bits.first, count) + (bits.first * count + below < below);
  }
  if (width >= Wide{1} << 64) {
    offset = where(count == 0, bits.first, std::move(offset));  // 2^64 has wrapped to 0
  }
  return with_dtype(std::move(offset) + std::move(low), dtype);
}

std::uint64_t entropy() {
  std::random_device device;
  return std::uniform_int_distribution<std::uint64_t>()(device);
}

Generator default_rng(std::optional<std::uint64_t> seed) {
  return seed ? Generator(*seed) : Generator(entropy(), entropy());
}

Generator& thread_generator() {
  struct Unseeded {
    Generator generator = default_rng();
  };
  return runtime::per_thread<Unseeded>().generator;
}

void seed(std::optional<std::uint64_t> seed) {
  thread_generator() = default_rng(seed);
}

Tensor rand(const Shape& size) {
  return thread_generator().random(size);
}

Tensor randn(const Shape& size) {
  return thread_generator().standard_normal(size);
}

Tensor randint(Operand low, Operand high, const Size& size, DType dtype) {
  return thread_generator().integers(std::move(low), std::move(high), size, dtype);
}

}  // namespace frit::random
