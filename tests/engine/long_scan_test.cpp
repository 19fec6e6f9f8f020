#include "engine/core/evaluate.hpp"
#include "engine/core/primitives.hpp"
#include "support.hpp"

using namespace frit;
using namespace frit::testing;

namespace {

Tensor running(Op op, Tensor x) {
  const DType dtype = x.dtype();
  return engine::scan(ir::fold_with(op, dtype), {std::move(x)}, 0);
}

}  // namespace

TEST_CASE("a long scan is shared out, and fuses with what reads it") {
  const Tensor x = uniform({300'007}, int32, -50, 51);
  const Tensor expected = engine::interpret(running(Op::add, x));
  CHECK(explain(running(Op::add, x)).find("kernel 2: 37 tasks on threads") != std::string::npos);
  CHECK(have_same_bits(running(Op::add, x), expected));
  CHECK(have_same_bits(running(Op::add, x) * 2 - x, expected * 2 - x));
  CHECK(have_same_bits(running(Op::add, x)(slice(5, 299'000)).copy(), expected(slice(5, 299'000))));

  const auto drawdown = [](const Tensor& level) {
    return min(level - running(Op::maximum, level));
  };
  const Tensor fused = drawdown(running(Op::add, x));
  const Tensor reference = engine::interpret(drawdown(expected));
  CHECK(count([&] { eval(fused); }).temporary_bytes < x.nbytes() / 8);
  CHECK(have_same_bits(fused, reference));
}

TEST_CASE("a long running sum has the same bits at any thread count") {
  const Tensor x = uniform({1'000'003}, float32);
  const auto with_threads = [&](int count) {
    const ThreadCount threads(count);
    return running(Op::add, x).copy();
  };
  CHECK(have_same_bits(with_threads(1), with_threads(3)));
}

TEST_CASE("sums of small integers do not overflow the narrow type that blocks are summed in") {
  constexpr std::int64_t rows = 70'001;
  for (const std::int64_t columns : {1, 16}) {
    const auto all_of = [&](Scalar value) {
      return full({rows, 17}, value, value.dtype()).copy()(all, slice(0, columns));
    };
    CHECK(sum(all_of(true)).item<std::int64_t>() == rows * columns);
    CHECK(sum(all_of(std::uint16_t{65535})).item<std::int64_t>() == rows * columns * 65535);
    CHECK(sum(all_of(std::int16_t{-32768}).copy()).item<std::int64_t>() == rows * columns * -32768);
  }
}
