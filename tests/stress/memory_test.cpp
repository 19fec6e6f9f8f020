#include "guard_pages.hpp"
#include "oracle.hpp"
#include "process.hpp"
#include "workloads.hpp"

using namespace frit;
using namespace frit::testing;

namespace {

template <class Work>
std::string allocation_failure_of(const Work& work) {
  try {
    work();
  } catch (const std::bad_alloc& error) {
    return error.what();
  }
  return "no failure";
}

}  // namespace

TEST_CASE("a failed allocation gives its size, and the engine works afterwards") {
  constexpr std::int64_t huge = std::int64_t{1} << 50;
  const Tensor x = digits({1000});
  const Tensor wide = broadcast_to(x(slice(_, 1)), {huge}) + 1;
  const std::string message = "cannot allocate 9007199254740992 bytes";
  CHECK(allocation_failure_of([&] { empty({huge}); }) == message);
  CHECK(allocation_failure_of([&] { eval(wide); }) == message);
  CHECK(allocation_failure_of([&] { eval(sum(materialize(wide))); }) == message);
  CHECK_ERROR(output_of("ones(2 ** 50).copy()"), message.c_str());
  CHECK(wide(5).item<double>() == x(0).item<double>() + 1);
  CHECK(is_as_interpreted(x * 2));
}

TEST_CASE("whichever allocation fails, the same expressions can be evaluated afterwards") {
  const TinyCaches caches(true);
  const Tensor x = digits({300, 100});
  const auto expressions = [&] {
    const Tensor e = exp(x - max(x, -1, keepdims));
    return std::array{e / sum(e, -1, keepdims), blurred(sqrt(blurred(sqrt(x)))), sum(x, 0),
                      argsort(x + 1, 0), matmul(transpose(x), x + 1)};
  };
  const std::array expected = expressions();
  eval(expected);
  for (int successes = 0;; ++successes) {
    CAPTURE(successes);
    const ThreadCount threads(1 + successes % 2);
    const std::array results = expressions();
    {
      const FailingAllocation failure(successes);
      const std::string message =
          on_new_thread([&] { return allocation_failure_of([&] { eval(results); }); });
      if (!failure.has_happened()) {
        CHECK(successes > 5);
        break;
      }
      // A window can do without its room to spare.
      CHECK((message.starts_with("cannot allocate") || message == "no failure"));
    }
    eval(results);
    CHECK(std::ranges::equal(results, expected, have_same_bits));
  }
}

TEST_CASE("whichever allocation fails, an assignment is done wholly or not at all") {
  const TinyCaches caches(true);
  const Tensor source = digits({304, 204});
  const Tensor original = digits({300, 200}, float64, 2);
  const std::vector<std::function<Tensor(const Tensor&)>> values{
      [&](const Tensor& x) { return flip(x) + 1; },
      [&](const Tensor& x) { return exp(x) / sum(exp(x), 1, keepdims); },
      [&](const Tensor& /*x*/) { return blurred(sqrt(blurred(sqrt(source)))); },
      [&](const Tensor& /*x*/) {
        const Tensor e = exp(source(slice(_, 150), slice(4, _)));
        return concatenate({original(slice(150, _)), e / sum(e, 1, keepdims)});
      }};
  for (std::size_t value = 0; value < values.size(); ++value) {
    const Tensor expected = values[value](original).copy();
    bool was_refused = true;
    for (int successes = 0; was_refused; ++successes) {
      INFO("value ", value, " after ", successes, " allocations");
      const ThreadCount threads(3);
      const Tensor x = original.copy();
      const Tensor bystander = x(0) + 1;
      bool has_failed = false;
      {
        const FailingAllocation failure(successes);
        const auto assign = [&] { x.assign(values[value](x)); };
        has_failed = on_new_thread([&] { return allocation_failure_of(assign); }) != "no failure";
        was_refused = failure.has_happened();
      }
      CHECK(have_same_bits(x, has_failed ? original : expected));
      CHECK(have_same_bits(bystander, original(0) + 1));
    }
  }
}

TEST_CASE("shapes whose size overflows are refused") {
  constexpr std::int64_t big = std::int64_t{1} << 32;
  constexpr std::int64_t most = std::numeric_limits<std::int64_t>::max();
  const Tensor one = ones({1});
  const Tensor row = broadcast_to(one, {big});
  const Tensor longest = broadcast_to(one, {std::int64_t{1} << 56});
  const double number = 0;
  const std::vector<std::function<Tensor()>> programs{
      [&] { return empty({big, big}); },
      [&] { return zeros({big, big, 0, big}); },
      [&] { return empty({most}, complex128); },
      [&] { return broadcast_to(one, {big, big}); },
      [&] { return reshape(empty({0}), {big, big}); },
      [&] { return reshape(one, {big, big, -1}); },
      [&] { return row + row(all, newaxis); },
      [&] { return outer(row, row); },
      [&] { return kron(row, row); },
      [&] { return matmul(row(all, newaxis), row(newaxis)); },
      [&] { return einsum("i,j,k->ijk", row, row, row); },
      [&] { return tile(row, big); },
      [&] { return repeat(row, big); },
      [&] { return pad(one, most); },
      [&] { return eye(big); },
      [&] { return diag(one, most); },
      [&] { return indices({big, big}); },
      [&] { return meshgrid({row, row})[0]; },
      [&] { return concatenate(std::vector(256, longest)); },
      [&] { return stack(std::vector(256, longest)); },
      [&] { return sliding_window_view(longest, {big}); },
      [&] { return take(broadcast_to(one, {big, 1}), astype(row, int64), 1); },
      [&] { return linspace(0, 1, most); },
      [&] { return random::default_rng(1).random({big, big}); },
      [&] { return view(&number, {big, big}); },
      [&] { return view(&number, {big}, Dims{big}); },
      [&] { return view(&number, {2, 2}, Dims{most, -most - 1}); }};
  for (std::size_t program = 0; program < programs.size(); ++program) {
    CAPTURE(program);
    CHECK_THROWS_AS(programs[program](), Error);
  }
}
