#include <doctest/doctest.h>

#include <sstream>

#include <frit/frit.hpp>

// The notation itself is checked against NumPy in conformance/cases/printing.txt.
namespace frit {
namespace {

TEST_CASE("a tensor goes to a stream as NumPy prints it") {
  std::ostringstream stream;
  stream << reshape(arange(4), {2, 2}) / 4 << ' ' << sum(arange(4));
  CHECK(stream.str() == "[[0.   0.25]\n [0.5  0.75]] 6");
}

TEST_CASE("of a tensor that no memory could hold, the corners are printed, and again") {
  const Tensor axis = arange(10'000'000);
  const Tensor huge = (axis(all, newaxis) + axis) % 10;
  for (int time = 0; time < 2; ++time) {
    CHECK(to_string(huge) ==
          "[[0 1 2 ... 7 8 9]\n [1 2 3 ... 8 9 0]\n [2 3 4 ... 9 0 1]\n ...\n"
          " [7 8 9 ... 4 5 6]\n [8 9 0 ... 5 6 7]\n [9 0 1 ... 6 7 8]]");
  }
  CHECK(!huge.is_evaluated());
}

TEST_CASE("printing an evaluated tensor runs no kernel") {
  const Tensor x = arange(2000).copy();
  const Counters before = counters();
  CHECK(to_string(flip(x)) == "[1999 1998 1997 ...    2    1    0]");
  CHECK((counters() - before).kernels == 0);
}

TEST_CASE("a tensor that cannot be abridged enough is refused") {
  CHECK_THROWS_AS(to_string(zeros(Shape::filled(40, 2))), Error);
}

}  // namespace
}  // namespace frit
