#include <sys/mman.h>

#include "workloads.hpp"

using namespace frit;
using namespace frit::testing;

namespace {

constexpr std::int64_t past_31_bits = (std::int64_t{1} << 31) + 77;
constexpr std::int64_t past_32_bits = (std::int64_t{1} << 32) + 99;
constexpr std::int64_t length = (std::int64_t{1} << 32) + (1 << 20);

/// Zeros that take memory only where they are written.
Tensor sparse_bytes() {
  void* memory = mmap(nullptr, length, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  REQUIRE(memory != MAP_FAILED);
  madvise(memory, length, MADV_HUGEPAGE);
  auto* bytes = static_cast<std::uint8_t*>(memory);
  bytes[past_31_bits] = 3;
  bytes[past_32_bits] = 5;
  const auto unmap = [](void* address) { munmap(address, length); };
  return view({memory, uint8, {length}, {}, true, {memory, unmap}});
}

std::vector<std::int64_t> integers(const Tensor& x) {
  return x.to_vector<std::int64_t>();
}

}  // namespace

TEST_CASE("reductions and searches reach past 2^31 and 2^32 elements") {
  const Tensor x = sparse_bytes();
  CHECK(sum(x).item<int>() == 8);
  CHECK(count_nonzero(x == 0).item<std::int64_t>() == length - 2);
  CHECK(argmax(x).item<std::int64_t>() == past_32_bits);
  CHECK(argmax(x + 1).item<std::int64_t>() == past_32_bits);
  CHECK(first_index(x).item<std::int64_t>() == past_31_bits);
  CHECK(last_index(x).item<std::int64_t>() == past_32_bits);

  const Tensor matrix = reshape(x, {-1, 1 << 20});
  CHECK(integers(flatnonzero(max(matrix, 1))) == std::vector<std::int64_t>{2048, 4096});
  CHECK(integers(flatnonzero(max(matrix, 0))) == std::vector<std::int64_t>{77, 99});
}

TEST_CASE("strides, gathers and scatters reach past 2^31 and 2^32 elements") {
  const Tensor x = sparse_bytes();
  CHECK(numbers(x(slice(_, _, past_31_bits)) + 1) == Numbers{1, 4, 1});
  CHECK(numbers(x(slice(past_32_bits, _, -past_32_bits)) + 1) == Numbers{6, 1});
  const Tensor matrix = reshape(x, {-1, 1 << 20});
  CHECK(argmax(matrix(all, 99) + 1).item<int>() == 4096);
  CHECK(sum(transpose(matrix(all, slice(70, 103))).copy()).item<int>() == 8);
  CHECK(numbers(matrix(astype(array({2048, 4096}), int16), array({77, 99}))) == Numbers{3, 5});

  const Tensor places = tile(array({past_31_bits, past_32_bits, past_32_bits - length}), 2000);
  CHECK(sum(x(places)).item<int>() == 13 * 2000);
  CHECK(take(x, array({static_cast<std::uint32_t>(past_31_bits)})).item<int>() == 3);
  x(array({past_32_bits + 1})) = 7;
  x(slice(past_32_bits + 2, past_32_bits + 6000)) += 1;
  CHECK(numbers(x(slice(past_32_bits - 1, past_32_bits + 3))) == Numbers{0, 5, 7, 1});
  CHECK(!any(x(slice(_, 10'000))).item<bool>());
}

TEST_CASE("positions past 2^32 are right in arrays that are never stored") {
  const auto around = [](const Tensor& x) {
    return integers(x(slice(past_32_bits - 3000, past_32_bits + 3000)))[3000];
  };
  const Tensor positions = arange(length);
  CHECK(around(positions) == past_32_bits);
  CHECK(around(positions % 1000) == past_32_bits % 1000);
  CHECK(around(flip(positions)) == length - 1 - past_32_bits);
  CHECK(around(roll(positions, past_31_bits)) == past_32_bits - past_31_bits);
  CHECK(around(pad(positions, 5)) == past_32_bits - 5);
  CHECK(around(repeat(positions, 3)) == past_32_bits / 3);
  CHECK(sum(broadcast_to(ones({1}, uint8), {length})).item<std::int64_t>() == length);
}
