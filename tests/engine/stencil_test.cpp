#include "engine/evaluate.hpp"
#include "support.hpp"

using namespace frit;
using namespace frit::testing;

namespace {

Tensor life_step(const Tensor& cells) {
  Tensor around = -cells;
  for (const int down : {-1, 0, 1}) {
    for (const int right : {-1, 0, 1}) {
      around = std::move(around) + roll(roll(cells, down, 0), right, 1);
    }
  }
  return astype((around == 3) | ((cells == 1) & (around == 2)), int8);
}

}  // namespace

TEST_CASE("a chain of periodic stencils takes one kernel and one buffer for each step") {
  Tensor cells = uniform({70, 90}, int8, 0, 2);
  for (int step = 0; step < 4; ++step) {
    cells = life_step(cells);
  }
  const Tensor expected = engine::interpret(cells);
  const Counters cost = count([&] { eval(cells); });
  CHECK(cost.kernels == 4);
  CHECK(cost.temporary_bytes == 3 * cells.nbytes());
  CHECK(have_same_bits(cells, expected));
}

TEST_CASE("a reduction of row results is shared out, however few the rows") {
  const Tensor x = uniform({300, 2000});
  CHECK(explain(mean(max(x, 1))).find("on threads") != std::string::npos);
}

TEST_CASE("arithmetic on scalars runs no kernel") {
  const Tensor third = scalar(1.0F) / 3;
  CHECK(third.is_evaluated());
  CHECK(third.is_scalar());
  CHECK(third.item() == Scalar(1.0F / 3));
}
