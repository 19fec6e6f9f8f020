#include "ir/evaluate.hpp"

#include <doctest/doctest.h>

#include <cmath>
#include <limits>
#include <vector>

#include <frit/error.hpp>

// The expected values are NumPy's, except that math functions are correctly rounded.

namespace frit::ir {
namespace {

using std::int64_t;
using std::int8_t;
using std::uint64_t;
using std::uint8_t;

constexpr double inf = std::numeric_limits<double>::infinity();
constexpr double nan = std::numeric_limits<double>::quiet_NaN();
constexpr int64_t lowest = std::numeric_limits<int64_t>::min();

struct Case {
  Op op;
  std::vector<Scalar> operands;
  Scalar expected;
};

/// Compares text, which tells -0.0 from 0.0.
void check_cases(const std::vector<Case>& cases) {
  const auto text = [](Scalar x) { return std::isnan(x.as<double>()) ? "nan" : to_string(x); };
  for (const Case& each : cases) {
    INFO(std::string(info(each.op).name), " of ", text(each.operands.front()));
    const Scalar got = evaluate(each.op, each.expected.dtype(), each.operands);
    CHECK(got.dtype() == each.expected.dtype());
    CHECK(text(got) == text(each.expected));
  }
}

TEST_CASE("evaluate: integers wrap and never trap") {
  check_cases({
      {Op::add, {uint8_t{200}, uint8_t{100}}, uint8_t{44}},
      {Op::multiply, {~uint64_t{0}, ~uint64_t{0}}, uint64_t{1}},
      {Op::negative, {uint8_t{1}}, uint8_t{255}},
      {Op::abs, {lowest}, lowest},
      {Op::floor_divide, {-7, 2}, -4},
      {Op::floor_divide, {7, 0}, 0},
      {Op::floor_divide, {lowest, int64_t{-1}}, lowest},
      {Op::remainder, {-7, 2}, 1},
      {Op::remainder, {7, -2}, -1},
      {Op::remainder, {7, 0}, 0},
      {Op::fmod, {-7, 2}, -1},
      {Op::power, {int8_t{3}, int8_t{5}}, int8_t{-13}},
      {Op::power, {0, 0}, 1},
      {Op::reciprocal, {-1}, -1},
      {Op::reciprocal, {2}, 0},
      {Op::left_shift, {1, 31}, std::numeric_limits<int>::min()},
      {Op::left_shift, {1, 32}, 0},
      {Op::left_shift, {1, -1}, 0},
      {Op::right_shift, {-5, 40}, -1},
      {Op::right_shift, {~uint64_t{0}, uint64_t{64}}, uint64_t{0}},
      {Op::bitwise_count, {-7}, uint8_t{3}},
  });
}

TEST_CASE("evaluate: bool arithmetic is logic") {
  check_cases({
      {Op::add, {true, true}, true},
      {Op::multiply, {true, false}, false},
      {Op::invert, {true}, false},
      {Op::invert, {false}, true},
      {Op::less, {false, true}, true},
      {Op::maximum, {false, true}, true},
      {Op::where, {false, 1, 2}, 2},
  });
}

TEST_CASE("evaluate: floats keep their special values") {
  check_cases({
      {Op::floor_divide, {1.0, 0.1}, 9.0},
      {Op::floor_divide, {-1.0, inf}, -1.0},
      {Op::floor_divide, {0.0, -3.0}, -0.0},
      {Op::floor_divide, {-1.0, 0.0}, -inf},
      {Op::floor_divide, {inf, 2.0}, nan},
      {Op::remainder, {1.0, 0.1}, 0.09999999999999995},
      {Op::remainder, {6.0, -3.0}, -0.0},
      {Op::remainder, {-1.0, inf}, inf},
      {Op::fmod, {-6.0, 3.0}, -0.0},
      {Op::minimum, {1.0, nan}, nan},
      {Op::maximum, {nan, 1.0}, nan},
      {Op::fmin, {nan, 1.0}, 1.0},
      {Op::fmax, {1.0, nan}, 1.0},
      {Op::sign, {-0.0}, 0.0},
      {Op::rint, {2.5}, 2.0},
      {Op::ceil, {-0.5}, -0.0},
      {Op::not_equal, {nan, nan}, true},
      {Op::signbit, {-0.0}, true},
      {Op::nextafter, {Half(1), Half(2)}, Half(1 + 0x1p-10)},
      {Op::nextafter, {Half(0), Half(-1)}, Half(-0x1p-24)},
      {Op::nextafter, {Half(-inf), Half(0)}, Half(-65504)},
  });
}

TEST_CASE("evaluate: math functions round to the operand's dtype") {
  check_cases({
      {Op::exp, {1.0F}, 2.7182817F},
      {Op::log, {0.0}, -inf},
      {Op::sin, {1e22}, -0.8522008497671888},
      {Op::arctan2, {0.0, -1.0}, 3.141592653589793},
      {Op::power, {-inf, -0x1p63}, 0.0},
      {Op::power, {-8.0, 0.5}, nan},
      {Op::erf, {0.5}, 0.5204998778130465},
      {Op::gammaln, {3.0}, 0.6931471805599453},
      {Op::deg2rad, {180.0F}, 3.1415927F},
  });
}

TEST_CASE("evaluate: conversions") {
  check_cases({
      {Op::cast, {300.0}, uint8_t{255}},
      {Op::cast, {nan}, 0},
      {Op::cast, {300}, uint8_t{44}},
      {Op::bitcast, {1.0F}, 0x3f800000},
      {Op::check, {5, false, 9}, 5},
      {Op::check, {5, true, 9}, 0},
  });
  CHECK_THROWS_WITH_AS(evaluate(Op::sqrt, int32, std::vector<Scalar>{4}),
                       "sqrt is not defined for int32", Error);
}

}  // namespace
}  // namespace frit::ir
