#include <complex>

#include "support.hpp"

namespace frit::testing {
namespace {

using namespace std::complex_literals;
using Complexes = std::vector<std::complex<double>>;

Complexes complexes(const Tensor& z) {
  return z.to_vector<std::complex<double>>();
}

Tensor uniform_complex(const Shape& shape, unsigned seed) {
  return make_complex(uniform(shape, float64, -1, 1, seed), uniform(shape, float64, -1, 1, ~seed))
      .copy();
}

TEST_CASE("std::complex is a weak operand, an element and an item") {
  const Tensor z = array({1.0F, 2.0F}) * 2i + 1;
  CHECK(z.dtype() == complex64);
  CHECK(complexes(z) == Complexes{1.0 + 2i, 1.0 + 4i});
  CHECK(z(1).item<std::complex<float>>() == 1.0F + 4if);
  CHECK(z.data<const std::complex<float>>()[0] == 1.0F + 2if);
  CHECK(scalar(3).item<std::complex<double>>() == 3.0);
  CHECK((z * array({1i})).dtype() == complex128);
  CHECK(static_cast<bool>(asarray(1i)));
  CHECK_FALSE(static_cast<bool>(asarray(0i)));
}

TEST_CASE("borrowed complex memory is read and written in place") {
  Complexes memory{1.0 + 2i, 3.0 + 4i, 5.0 + 6i};
  Tensor z = view(memory);
  const Tensor before = z + 0;
  imag(z)(2) = 0;
  z(slice(_, 2)) *= 1i;
  CHECK(memory == Complexes{-2.0 + 1i, -4.0 + 3i, 5.0});
  CHECK(complexes(before) == Complexes{1.0 + 2i, 3.0 + 4i, 5.0 + 6i});

  const Tensor last = z(2) + 0;
  z.elements<std::complex<double>, 1>()(2) = 7i;
  CHECK(last.item<std::complex<double>>() == 5.0);
}

TEST_CASE("an imaginary part is dropped only by astype") {
  const Tensor z = array({1.0 + 2i});
  CHECK(numbers(astype(z, float32)) == Numbers{1});
  CHECK_ERROR(z.item<double>(), "complex128");
  CHECK_ERROR(z.to_vector<double>(), "complex128");
  CHECK_ERROR(zeros({1}).assign(z), "real part");
  CHECK_ERROR(make_complex(z, 1), "complex128");
  CHECK_ERROR(floor(z), "floor is not defined for complex");
}

TEST_CASE("a chain of complex functions is one kernel") {
  const Tensor z = uniform_complex({50, 100}, 1);
  const Tensor row = uniform_complex({100}, 2);
  for (const Tensor& chain : {exp(z * conj(row)) / (sqrt(z) + 2i), abs(pow(z, 3) - row)}) {
    const Counters used = count([&] { eval(chain); });
    CHECK(used.kernels == 1);
    CHECK(used.temporary_bytes == 0);
  }
}

TEST_CASE("complex updates in place need no temporary") {
  Tensor z = uniform_complex({5000}, 1);
  const Tensor other = uniform_complex({5000}, 2);
  const Tensor expected = (z + other).copy();
  CHECK(count([&] { z += other; }).temporary_bytes == 0);
  CHECK(have_same_bits(z, expected));
}

TEST_CASE("compiled functions take and return complex tensors") {
  const auto step = compile([](Tensor z, Tensor c) { return z * z + c; });
  const Tensor z = uniform_complex({40}, 1);
  const Tensor c = uniform_complex({81}, 2)(slice(1, _, 2));
  CHECK(have_same_bits(step(z, c), z * z + c));
  CHECK(have_same_bits(materialize(z * 2) + 1, z * 2 + 1));
}

}  // namespace
}  // namespace frit::testing
