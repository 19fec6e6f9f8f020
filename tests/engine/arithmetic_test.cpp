#include <algorithm>
#include <cmath>
#include <cstdlib>

#include "../codegen/harness.hpp"
#include "engine/core/evaluate.hpp"
#include "support.hpp"

// Programs that the compiler rewrites by what it knows of their values. They are large enough for
// their numbers to become constants.

using namespace frit;
using namespace frit::testing;

namespace {

constexpr std::int64_t size = 4099;
constexpr std::array integers{int8, int16, int32, int64, uint8, uint16, uint32, uint64};

Tensor tensor_of(const std::vector<Scalar>& values) {
  const DType dtype = values[0].dtype();
  Tensor result = empty({values.size()}, dtype);
  auto* next = static_cast<std::byte*>(result.mutable_raw_data());
  for (const Scalar value : values) {
    value.write(std::exchange(next, next + itemsize(dtype)));
  }
  return result;
}

/// Edge values and random bits, mixed.
Tensor awkward(DType dtype, std::mt19937_64& random) {
  const std::vector<Scalar> edges = codegen::testing::edge_values(dtype);
  std::vector<Scalar> values;
  while (std::ssize(values) < size) {
    const std::uint64_t bits = random();
    const bool is_edge = dtype == bool_ || random() % 2 == 0;
    values.push_back(is_edge ? edges[bits % edges.size()] : Scalar::read(dtype, &bits));
  }
  return tensor_of(values);
}

bool agrees_with_interpreter(const Tensor& x) {
  const Tensor expected = engine::interpret(x);
  const auto same = [](double a, double b) { return codegen::testing::identical(a, b); };
  return is_float(x.dtype()) ? std::ranges::equal(numbers(x), numbers(expected), same)
                             : have_same_bits(x, expected);
}

std::size_t count_in_ir(const Tensor& x, std::string_view word) {
  const std::string text = explain(x, {.ir = true});
  std::size_t count = 0;
  for (auto at = text.find(word, text.find("kernel 1")); at != std::string::npos;
       at = text.find(word, at + 1)) {
    ++count;
  }
  return count;
}

/// Arithmetic in one wide dtype on values that mostly come from narrow ones.
class IntegerProgram {
public:
  explicit IntegerProgram(unsigned seed)
      : random_(seed), dtype_(one_of({int32, int64, int64, uint32, uint64, int16})) {
    for (int inputs = 0; inputs < 3; ++inputs) {
      const DType from = one_of({bool_, uint8, uint8, uint8, int8, uint16, int16, int32, dtype_});
      values_.push_back(astype(awkward(from, random_), dtype_));
    }
    for (auto steps = 2 + random_() % 8; steps > 0; --steps) {
      values_.push_back(step());
    }
  }

  Tensor result() {
    const DType dtype = one_of({dtype_, dtype_, dtype_, uint8, int16, uint32, float32, float64});
    return astype(values_.back(), dtype);
  }

private:
  template <class T>
  T one_of(std::initializer_list<T> choices) {
    return choices.begin()[random_() % choices.size()];
  }

  Tensor value() {
    return random_() % 2 == 0 ? values_.back() : values_[random_() % values_.size()];
  }

  Operand operand() {
    if (random_() % 2 == 0) {
      return value();
    }
    const int number =
        one_of({0,   1,   2,   3,    7,     8,     15,    16,    17,    100, 127,  128,
                255, 256, 257, 1000, 32767, 32768, 65535, 65536, 86400, -1,  -128, -255});
    return Scalar(number).cast(dtype_).as<double>() == number ? number : 5;
  }

  Tensor step() {
    Tensor x = value();
    Operand y = operand();
    switch (random_() % 12) {
      case 0: return apply(one_of({Op::negative, Op::abs, Op::invert, Op::square, Op::sign}), x);
      case 1: {
        const Tensor condition = apply(one_of({Op::less, Op::less_equal, Op::greater,
                                               Op::greater_equal, Op::equal, Op::not_equal}),
                                       x, y);
        const Tensor if_true = value();
        return where(condition, if_true, operand());
      }
      case 2: return astype(astype(x, integers[random_() % integers.size()]), dtype_);
      case 3: return std::move(y) - x;
      case 4:
      case 5: return apply(one_of({Op::floor_divide, Op::remainder, Op::fmod}), x, y);
      case 6:
      case 7:
        return apply(one_of({Op::minimum, Op::maximum, Op::bitwise_and, Op::bitwise_or,
                             Op::bitwise_xor, Op::left_shift, Op::right_shift}),
                     x, y);
      default: return apply(one_of({Op::add, Op::subtract, Op::multiply}), x, y);
    }
  }

  std::mt19937_64 random_;
  DType dtype_;
  std::vector<Tensor> values_;
};

}  // namespace

TEST_CASE("random integer arithmetic agrees with the reference interpreter") {
  const char* requested = std::getenv("FRIT_RANDOM_PROGRAMS");
  const unsigned count = requested != nullptr ? std::stoul(requested) : 300;
  for (unsigned seed = 0; seed < count; ++seed) {
    CAPTURE(seed);
    INFO(explain(IntegerProgram(seed).result(), {.ir = true}));
    REQUIRE(agrees_with_interpreter(IntegerProgram(seed).result()));
  }
}

TEST_CASE("division by a constant is exact next to its multiples, whatever the dividend's range") {
  std::mt19937_64 random(1);
  // Each divisor gets a structure of its own, or the fifth would no longer be a constant.
  std::int64_t length = 3 * size;
  for (const DType dtype : {int64, uint64}) {
    for (const std::int64_t divisor :
         {std::int64_t{3}, std::int64_t{7}, std::int64_t{1000}, std::int64_t{8193},
          std::int64_t{16383}, std::int64_t{16385}, std::int64_t{86400}, std::int64_t{1} << 40,
          std::int64_t{1'000'000'007}, (std::int64_t{1} << 53) + 1, INT64_MAX}) {
      CAPTURE(divisor);
      const Tensor any = awkward(dtype, random).copy();
      const Tensor multiples = engine::interpret(any - any % divisor);
      const Tensor x = concatenate({any, multiples, multiples - 1}).copy()(slice(_, --length));
      CHECK(agrees_with_interpreter(floor_divide(x, divisor) ^ ((x % divisor) << 20)));
      CHECK(agrees_with_interpreter(floor_divide(x, divisor) % 24));
      CHECK(agrees_with_interpreter(floor_divide(floor_divide(x, 8191), divisor)));
    }
  }
  for (const int period : {65537, 70000, 86400, 100'000, 1 << 20}) {
    for (const int divisor : {7, 60, 3600}) {
      const Tensor phase = (~arange(--length)).copy() % period;
      CHECK(agrees_with_interpreter(floor_divide(phase, divisor) ^ ((phase % divisor) << 20)));
    }
  }
}

TEST_CASE("a blend of bytes is done in 16 bits, and is right for all of them") {
  const Tensor byte = astype(arange(256), uint8).copy();
  const Tensor alpha = astype(arange(65536), uint8).copy();
  const Tensor back = repeat(byte, 256).copy();
  for (const int level : {0, 1, 128, 255}) {
    const Tensor front = full({65536}, level, uint8).copy();
    const auto blend = [&] {
      const Tensor wide = astype(alpha, int32);
      return astype(floor_divide(front * wide + back * (255 - wide) + 127, 255), uint8);
    };
    CHECK(count_in_ir(blend(), "int32") == 0);
    CHECK(agrees_with_interpreter(blend()));
  }
}

TEST_CASE("a block of small integers is summed in fewer bits, and the largest do not overflow") {
  for (const DType dtype : {int8, uint8, int16, uint16}) {
    for (const double end : {-1e9, 1e9}) {
      const Scalar extreme = Scalar(end).cast(dtype);
      const auto value = extreme.as<std::int64_t>();
      for (const std::int64_t length : {3, 16, 17, 1000, 70'000}) {
        const Tensor x = full({140'000 / length, length}, extreme, dtype).copy();
        const Tensor squares = astype(x, int64) * astype(x, int64);
        CHECK(sum(squares).item<std::int64_t>() == value * value * x.size());
        CHECK(all(sum(squares, 0) == value * value * x.shape(0)).item<bool>());
        CHECK(all(sum(astype(x, int64), 1) == value * length).item<bool>());
        CHECK(all(sum(x == value, 1) == length).item<bool>());
        CHECK(mean(x).item<double>() == static_cast<double>(value));
      }
    }
  }
  const Tensor bytes = astype(uniform({size}, int8, -99, 99), int64);
  CHECK(count_in_ir(sum(bytes * flip(bytes)), "int32") > 0);
}

TEST_CASE("positions are counted in 32 bits only while they fit") {
  const Tensor positions = arange(std::int64_t{1} << 33);
  for (const std::int64_t last : {(std::int64_t{1} << 31) - 1, std::int64_t{1} << 31}) {
    const Tensor some = positions(slice(last - size + 1, last + 1));
    CHECK(max(some).item<std::int64_t>() == last);
  }
  CHECK(count_in_ir(arange(size) >= arange(size)(all, newaxis), "int64") == 0);
}

TEST_CASE("an index that cannot be out of range is not checked, and one that can is") {
  const Tensor bytes = astype(arange(size), uint8).copy();
  const Tensor table = uniform({256}, float32);
  CHECK(count_in_ir(take(table, bytes), "check") == 0);
  CHECK(agrees_with_interpreter(take(table, bytes)));
  CHECK(agrees_with_interpreter(take(table, astype(bytes, int8))));
  CHECK_ERROR(eval(take(table(slice(_, 255)), bytes)), "index 255 is out of range");
  const Tensor never_negative = astype(take(bytes(slice(_, 255)), bytes), int32) >= 0;
  CHECK_ERROR(eval(where(never_negative, 1.0, 2.0)), "index 255 is out of range");
}

TEST_CASE("every 16-bit integer divides by a constant as a float would") {
  std::int64_t length = 65536;
  for (const DType dtype : {float32, float64}) {
    for (const int divisor : {0, 3, -7, 10, 255, 1023, 32767, 65535}) {
      CAPTURE(divisor);
      const Tensor x = astype(arange(++length), int16).copy();
      CHECK(agrees_with_interpreter(astype(x, dtype) / divisor));
    }
  }
}

TEST_CASE("dividing by a power of two keeps its bits at both ends of the range") {
  std::mt19937_64 random(2);
  for (const DType dtype : {float16, float32, float64}) {
    const Tensor x = awkward(dtype, random);
    for (const double divisor : {2.0, -0.25, 0x1p-126, 0x1p-140, 0x1p127, 0x1p-1060, 0x1p1023}) {
      const Tensor each = full({size}, divisor, dtype).copy();
      CHECK(have_same_bits(nan_to_num(x / divisor), nan_to_num(x / each)));
    }
  }
}

TEST_CASE("rounding to a small integer saturates, with NaN as 0") {
  std::mt19937_64 random(3);
  for (const DType from : {float16, float32, float64}) {
    const Tensor x =
        concatenate({awkward(from, random), astype(arange(-600, 600) / 2, from)}).copy();
    for (const DType to : {int8, uint8, int16, uint16}) {
      CHECK(agrees_with_interpreter(astype(rint(x), to)));
    }
  }
}

TEST_CASE("a 16-bit float is rounded only after operations that can need it") {
  std::mt19937_64 random(4);
  for (const DType dtype : {float16, bfloat16}) {
    const Tensor x = awkward(dtype, random);
    const Tensor y = awkward(dtype, random);
    const auto program = [&] { return minimum(abs(x), 0.1) * floor(-y) + x; };
    // Three operands are widened, the product is rounded and widened, and the sum is rounded.
    CHECK(count_in_ir(program(), "cast") == 6);
    CHECK(agrees_with_interpreter(program()));
    const Tensor unrounded = maximum(abs(astype(x, float32)), 0.1);
    CHECK(agrees_with_interpreter(astype(astype(unrounded, dtype), float32)));
  }
}

TEST_CASE("the largest magnitude is NaN if any is") {
  for (const DType dtype : {float32, float64}) {
    const Tensor x = uniform({70, 100}, dtype, -1, 1);
    x(3, 5).assign(-NAN);
    x(4, 99).assign(-INFINITY);
    x(5).assign(-0.0);
    CHECK(agrees_with_interpreter(max(abs(x), 0)));
    CHECK(agrees_with_interpreter(max(abs(x), 1)));
    CHECK(std::isnan(max(abs(x)).item<double>()));
  }
}
