#include <algorithm>
#include <cstdlib>

#include "engine/core/instruments.hpp"
#include "engine/core/primitives.hpp"
#include "guard_pages.hpp"
#include "oracle.hpp"
#include "random_program.hpp"

using namespace frit;
using namespace frit::testing;

namespace {

/// FRIT_RANDOM_PROGRAMS asks for a longer run, and FRIT_RANDOM_SEED for another first seed.
std::pair<unsigned, unsigned> seeds(unsigned usual_count) {
  const auto setting = [](const char* name, unsigned otherwise) {
    const char* text = std::getenv(name);
    return text != nullptr ? static_cast<unsigned>(std::stoul(text)) : otherwise;
  };
  const unsigned first = setting("FRIT_RANDOM_SEED", 0);
  return {first, first + setting("FRIT_RANDOM_PROGRAMS", usual_count)};
}

GuardPages::Side guarded_side(unsigned seed) {
  return seed / 4 % 2 == 0 ? GuardPages::Side::after : GuardPages::Side::before;
}

}  // namespace

TEST_CASE("random programs agree with the reference interpreter") {
  const auto [first, last] = seeds(600);
  for (unsigned seed = first; seed < last; ++seed) {
    CAPTURE(seed);
    const GuardPages guards(guarded_side(seed));
    const ThreadCount threads(1 + static_cast<int>(seed % 3));
    const TinyCaches caches(seed % 2 == 1);
    const std::vector<Tensor> outputs = RandomProgram(seed).outputs();
    std::vector<Tensor> expected;
    std::ranges::transform(outputs, std::back_inserter(expected), engine::interpret);
    on_new_thread([&] { eval(outputs); });
    for (std::size_t output = 0; output < outputs.size(); ++output) {
      INFO(explain(RandomProgram(seed).outputs(), {.ir = true}));
      REQUIRE(are_equal(outputs[output], expected[output]));
    }
  }
}

TEST_CASE("random large programs agree with their steps taken one at a time") {
  // Past the sizes at which rows are split and scans shared out, the interpreter is too slow.
  constexpr std::int64_t most_elements = 800'000;
  const auto [first, last] = seeds(20);
  for (unsigned seed = first; seed < last; ++seed) {
    CAPTURE(seed);
    const GuardPages guards(guarded_side(seed));
    const ThreadCount threads(1 + static_cast<int>(seed % 3));
    const std::vector<Tensor> outputs = RandomProgram(seed, most_elements).outputs();
    on_new_thread([&] { eval(outputs); });
    const engine::WithoutFusion unfused;
    const std::vector<Tensor> expected = RandomProgram(seed, most_elements).outputs();
    eval(expected);
    REQUIRE(std::ranges::equal(outputs, expected, are_equal));
  }
}

TEST_CASE("random assignments into an input see its old values, and change nothing else") {
  const auto [first, last] = seeds(300);
  for (unsigned seed = first; seed < last; ++seed) {
    CAPTURE(seed);
    const GuardPages guards(guarded_side(seed));
    const TinyCaches caches(seed % 4 < 2);
    RandomProgram program(seed + 1'000'000);
    std::vector<Tensor> values = program.outputs();
    const Tensor input = program.inputs()[0];
    Shape shape = input.shape();
    const bool fits = values[0].ndim() == input.ndim() &&
                      std::ranges::equal(values[0].shape(), shape, std::less_equal());
    if (!fits) {
      values[0] = sum(values[0] > 0) + input;
    }
    for (int axis = 0; axis < shape.size(); ++axis) {
      shape[axis] = values[0].shape(axis) == 1 ? shape[axis] : values[0].shape(axis);
    }

    // The same window of a copy, given a finished value, is the oracle.
    const Tensor expected = input.copy();
    RandomProgram(program).window(expected, shape).assign(engine::interpret(values[0]));
    Tensor value = std::move(values[0]);
    // Half of the time, other expressions are waiting to read what is overwritten.
    values.assign(seed % 2, input * input);
    const Tensor square = engine::interpret(input * input);
    program.window(input, shape).assign(std::move(value));
    REQUIRE(are_equal(input, expected));
    for (const Tensor& bystander : values) {
      REQUIRE(are_equal(bystander, square));
    }
  }
}

TEST_CASE("random scatters agree with a loop over the indices") {
  const auto [first, last] = seeds(150);
  for (unsigned seed = first; seed < last; ++seed) {
    CAPTURE(seed);
    const GuardPages guards(guarded_side(seed));
    RandomProgram program(seed + 2'000'000);
    const Tensor target = program.inputs()[0];
    const Tensor indices = program.random_indices({1 + program.below(70)}, target.shape(0));
    const std::optional<Op> combine =
        is_narrow_float(target.dtype()) || seed % 2 == 0 ? std::nullopt : std::optional(Op::add);
    // The values read the target, in another order than they are written.
    const Tensor finished = engine::interpret(engine::gather(target, {flip(indices)}));

    const Tensor expected = target.copy();
    std::int64_t step = 0;
    for (const std::int64_t position : indices.to_vector<std::int64_t>()) {
      const Tensor value = finished(step++);
      expected(position).assign(engine::interpret(combine ? expected(position) + value : value));
    }
    engine::scatter(target, {indices}, engine::gather(target, {flip(indices)}), combine);
    REQUIRE(are_equal(target, expected));
  }
}
