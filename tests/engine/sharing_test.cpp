#include <sys/mman.h>

#include <complex>
#include <sstream>

#include <frit/dlpack.hpp>
#include <frit/eigen.hpp>
#include <frit/fmt.hpp>
#include <frit/language.hpp>

#include "support.hpp"

using namespace frit;
using namespace frit::testing;

TEST_CASE("a span shares a tensor's memory") {
  std::vector<float> memory{1, 2, 3, 4};
  const Tensor x = view(std::span(memory), {2, 2});
  const Tensor before = x * 2;
  const std::span<float> elements = as_span<float>(x);
  CHECK(elements.data() == memory.data());
  elements[3] = 0;
  CHECK(numbers(before) == Numbers{2, 4, 6, 8});

  const Tensor columns = transpose(x);
  CHECK_ERROR(as_span<float>(columns), "not contiguous");
  CHECK_ERROR(as_span<double>(x), "float32, not float64");
}

TEST_CASE("const memory is never written") {
  constexpr std::size_t bytes = 4096;
  void* page = mmap(nullptr, bytes, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  REQUIRE(page != MAP_FAILED);
  Tensor x = view(std::span(static_cast<const double*>(page), 16), {4, 4});

  CHECK_ERROR(x.assign(1), "read-only");
  CHECK_ERROR(x += 1, "read-only");
  CHECK_ERROR(transpose(x)(0) = 1, "read-only");
  CHECK_ERROR(x(array({0, 1})) = 1, "read-only");
  CHECK_ERROR(x(x == 0) = 1, "read-only");
  CHECK_ERROR(compile([](Tensor y) { return y + 1; }).into(x, ones({4, 4})), "read-only");
  CHECK_ERROR(as_span<double>(x), "read-only");
  CHECK_ERROR(to_eigen<double>(x), "read-only");
  CHECK_ERROR(to_dlpack(x), "read-only");

  std::ostringstream output;
  Interpreter interpreter(output);
  interpreter.set("x", x);
  for (const std::string program :
       {"x.sort()", "x.partition(1)", "x.fill(1)", "put(x, 0, 1)", "add.at(x, 0, 1)", "x @= x",
        "copyto(x, 1)", "exp(x, out=x)", "random.shuffle(x)", "x.view(int8)[0] = 1",
        "x.view(complex128).imag[0] = 1", "x.ravel()[0] = 1"}) {
    CAPTURE(program);
    CHECK_ERROR(interpreter.run(program), "read-only");
  }
  CHECK(sum(sort(x) + median(x)).item<double>() == 0);
  munmap(page, bytes);
}

TEST_CASE("fmt and streams print a tensor") {
  const Tensor x = reshape(arange(4), {2, 2});
  std::ostringstream stream;
  stream << x;
  CHECK(stream.str() == "[[0 1]\n [2 3]]");
  CHECK(fmt::format("x = {}", x) == "x = " + stream.str());
  CHECK_THROWS_AS(static_cast<void>(fmt::format(fmt::runtime("{:.2}"), x)), fmt::format_error);
}

TEST_CASE("Eigen's memory is borrowed in any layout") {
  Eigen::MatrixXd matrix{{1, 2, 3}, {4, 5, 6}};
  CHECK(from_eigen(matrix).raw_data() == matrix.data());
  CHECK(numbers(from_eigen(matrix)) == Numbers{1, 2, 3, 4, 5, 6});
  CHECK(numbers(from_eigen(matrix.transpose())) == Numbers{1, 4, 2, 5, 3, 6});
  CHECK(numbers(from_eigen(matrix.rightCols(2))) == Numbers{2, 3, 5, 6});
  CHECK(numbers(from_eigen(matrix.diagonal())) == Numbers{1, 5});
  CHECK(from_eigen(matrix.row(1)).shape() == Shape{3});

  from_eigen(matrix.row(1)).assign(from_eigen(matrix.row(0)) * 10);
  CHECK(matrix(1, 2) == 30);
  CHECK(!from_eigen(std::as_const(matrix)).is_writable());
  CHECK(!from_eigen(std::as_const(matrix).col(0)).is_writable());
  static_assert(!EigenMemory<Eigen::MatrixXd>, "a temporary would be gone before it is read");
  static_assert(!EigenMemory<decltype(matrix + matrix)>);
}

TEST_CASE("Eigen maps a tensor in any layout") {
  const Tensor x = reshape(arange(6.0), {2, 3});
  const Tensor turned = transpose(x)(slice(_, _, -1));
  CHECK(to_eigen<const double>(x) == Eigen::MatrixXd{{0, 1, 2}, {3, 4, 5}});
  CHECK(to_eigen<const double>(turned) == Eigen::MatrixXd{{2, 5}, {1, 4}, {0, 3}});

  const Tensor column = x(all, 1);
  to_eigen<double>(column).setConstant(9);
  CHECK(numbers(x) == Numbers{0, 9, 2, 3, 9, 5});
  const Tensor total = sum(x);
  CHECK_ERROR(to_eigen<const double>(total), "neither a vector nor a matrix");
}

TEST_CASE("DLPack carries every dtype and any strides, without a copy") {
  for (const DTypeInfo& row : dtype_table) {
    CAPTURE(row.name);
    const Tensor x = astype(reshape(arange(6), {2, 3}), row.dtype)(all, slice(_, _, -2));
    const Tensor back = from_dlpack(to_dlpack(x));
    CHECK(back.raw_data() == x.raw_data());
    CHECK(have_same_bits(back, x));
  }
  CHECK(from_dlpack(to_dlpack(sum(arange(4)))).item<int>() == 6);
  CHECK(from_dlpack(to_dlpack(zeros({0, 2}))).shape() == Shape{0, 2});
  static_assert(dlpack_type(complex64).code == 5 && dlpack_type(complex64).bits == 64);
  static_assert(dlpack_type(bfloat16).code == 4 && dlpack_type(uint8).code == 1);
}

TEST_CASE("a DLPack tensor is released once, after its last reader") {
  std::array<std::int32_t, 5> memory{0, 1, 2, 3, 4};
  std::array<std::int64_t, 2> shape{2, 2};
  int deletions = 0;
  DLManagedTensor managed{
      {memory.data(), {kDLCPU, 0}, 2, {kDLInt, 32, 1}, shape.data(), nullptr, sizeof memory[0]},
      &deletions,
      [](DLManagedTensor* self) { ++*static_cast<int*>(self->manager_ctx); }};
  const Tensor doubled = from_dlpack(&managed) * 2;
  CHECK(deletions == 0);
  eval(doubled);
  CHECK(deletions == 1);
  CHECK(numbers(doubled) == Numbers{2, 4, 6, 8});
  CHECK(!view(borrowed_from_dlpack(managed.dl_tensor)).is_writable());

  managed.dl_tensor.dtype.lanes = 4;
  CHECK_ERROR(from_dlpack(&managed), "4 lanes");
  managed.dl_tensor.device.device_type = kDLCUDA;
  CHECK_ERROR(from_dlpack(&managed), "not in the CPU's memory");
  CHECK(deletions == 3);
}
