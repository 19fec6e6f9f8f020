#include <algorithm>

#include <frit/benchmark.hpp>

#include "engine/benchmark/probes.hpp"
#include "engine/benchmark/timing.hpp"
#include "support.hpp"

using namespace frit;
using namespace frit::testing;
using bench::Benchmark;
using bench::Measurement;
using bench::parse_input;

namespace {

Benchmark benchmark_of(std::initializer_list<const char*> programs,
                       std::initializer_list<const char*> inputs = {"x=float32[n]"}) {
  Benchmark benchmark{.sizes = {1000}, .threads = {1}, .seconds = 0};
  for (const char* input : inputs) {
    benchmark.inputs.push_back(parse_input(input));
  }
  for (const char* text : programs) {
    benchmark.variants.push_back(bench::program(text, text));
  }
  return benchmark;
}

Measurement measure(const char* program,
                    std::initializer_list<const char*> inputs = {"x=float32[n]"}) {
  Benchmark benchmark = benchmark_of({program}, inputs);
  benchmark.adds_unfused = false;
  return bench::run(benchmark).measurements.at(0);
}

}  // namespace

TEST_CASE("a lone variant is timed beside its unfused form") {
  const auto measurements = bench::run(benchmark_of({"exp(x * 2) + 1"})).measurements;
  REQUIRE(measurements.size() == 2);
  CHECK(measurements[0].kernels == 1);
  CHECK(measurements[0].temporary_bytes == 0);
  CHECK(measurements[1].variant == "unfused");
  CHECK(measurements[1].kernels == 3);
  CHECK(measurements[1].temporary_bytes == 2 * 4000);
  for (const Measurement& each : measurements) {
    CHECK(each.bytes == 8000);
    CHECK(each.operations == 3000);
    CHECK(each.calls >= 3);
    CHECK(each.compile_seconds > 0);
  }
  CHECK(count([] { eval(exp(uniform({9}) * 2) + 1); }).temporary_bytes == 0);
}

TEST_CASE("a barrier shows in a variant's kernels") {
  const auto measurements =
      bench::run(benchmark_of({"exp(x) + 1", "materialize(exp(x)) + 1"})).measurements;
  REQUIRE(measurements.size() == 2);
  CHECK(measurements[1].kernels == 2);
  CHECK(measurements[1].temporary_bytes == 4000);
}

TEST_CASE("work counts only the elements that the results need, each once") {
  CHECK(measure("x[:100] * 2").bytes == 800);
  CHECK(measure("x[::10] * 2").bytes == 800);
  CHECK(measure("exp(x)[:10] * 2").operations == 20);
  CHECK(measure("x[1:] + x[:-1]").bytes == 4000 + 3996);
  CHECK(measure("sum(x[:, None] * x)").operations == 2'000'000);
  CHECK(measure("exp(x) + exp(x)").operations == 2000);
  CHECK(measure("x * 2", {"x=float32[n]", "unused=int64[n]"}).bytes == 8000);
  CHECK(measure("take(x, k)", {"x=float32[n]", "k=int32[10]"}).bytes == 40 + 40 + 40);
}

TEST_CASE("a program's last statement gives its results") {
  CHECK(measure("a = x + 1; b = a * 2").bytes == 8000);
  CHECK(measure("a, b = x + 1, x * 2").bytes == 12000);
  CHECK(measure("y = x + 1; y *= 2").bytes == 8000);
  CHECK(measure("float(sum(x))").bytes == 4004);
  CHECK(measure("arange(n) * 2", {}).bytes == 8000);
  const Measurement function = measure("w = (x * 3).copy()\ndef f(x, scale=2): return x * scale");
  CHECK(function.kernels == 1);
  CHECK(function.operations == 1000);
  CHECK(measure("lambda n, x: x[:n // 2] * 2").bytes == 4000);

  CHECK_ERROR(measure("for i in range(3): x = x + 1"), "ends with an expression");
  CHECK_ERROR(measure("x.T"), "runs no kernel");
  CHECK_ERROR(measure(""), "is empty");
  CHECK_ERROR(measure("y + 1"), "'y' is not defined");
}

TEST_CASE("variants that disagree are not timed") {
  CHECK_ERROR(bench::run(benchmark_of({"x + 1", "x + 1 + (arange(n) == 7)"})), "element 7 of");
  CHECK_ERROR(bench::run(benchmark_of({"x + 1", "x[1:] + 1"})), "has the shape (999,)");
  CHECK_ERROR(bench::run(benchmark_of({"x + 1", "x + 1, x * 2"})), "has 2 results");
  CHECK_ERROR(bench::run(benchmark_of({"arange(n) + 2**60", "arange(n) + 2**60 + 1"})),
              "element 0");
  CHECK_ERROR(bench::run(benchmark_of({"x + 1", "x + nan"})), "is nan");
  CHECK_ERROR(bench::run(benchmark_of({"x += 1", "x += 2"})), "disagrees");

  Benchmark loose = benchmark_of({"x + 1", "x + 1.01"});
  CHECK_ERROR(bench::run(loose), "disagrees");
  loose.tolerance = 0.02;
  CHECK(bench::run(loose).measurements.size() == 2);
  CHECK_NOTHROW(bench::run(benchmark_of({"log(x - 0.5) / (x > 0.9), x * 1j, random.rand(n)"})));
}

TEST_CASE("every call of a variant that writes an input sees it as it first was") {
  const Tensor original = uniform({100});
  Tensor input = original.copy();
  int wrong_calls = 0;
  const auto doubling = [&](const Tensor& x) {
    wrong_calls += have_same_bits(x, original) ? 0 : 1;
    x.assign(x * 2);
    return x;
  };
  bench::run({.inputs = {{"x", [&](std::int64_t /*size*/) { return input; }}},
              .variants = {bench::variant("in place", doubling), bench::program("new", "x * 2")},
              .seconds = 0});
  CHECK(wrong_calls == 0);
  CHECK(have_same_bits(input, original));
}

TEST_CASE("a sweep covers each size and thread count, and puts the count back") {
  const auto by_hand = [](const Tensor& x) {
    Tensor y = empty(x.shape(), float32);
    std::transform(x.data<const float>(), x.data<const float>() + x.size(), y.data<float>(),
                   [](float value) { return value * 2; });
    return y;
  };
  Benchmark benchmark = benchmark_of({"x * 2"});
  benchmark.variants.insert(benchmark.variants.begin(), bench::variant("by hand", by_hand));
  benchmark.sizes = {10, 20};
  benchmark.threads = {1, thread_count()};
  Numbers progress;
  benchmark.on_progress = [&](std::string_view, double fraction) { progress.push_back(fraction); };
  const int threads = thread_count();

  const auto measurements = bench::run(benchmark).measurements;
  REQUIRE(measurements.size() == 8);
  CHECK(measurements[4].kernels == 0);
  CHECK(measurements[4].operations == 20);
  CHECK(measurements[7].threads == threads);
  CHECK(std::ranges::is_sorted(progress));
  CHECK(progress.back() == 1);

  benchmark.threads = {1};
  benchmark.inputs.clear();
  CHECK_ERROR(bench::run(benchmark), "has 1 parameters, and there are 0 inputs");
  CHECK(thread_count() == threads);
}

TEST_CASE("a function may be compiled, and have several results") {
  const auto both = [](const Tensor& x) { return std::tuple(x + 1, sum(x * x)); };
  const auto compiled = compile(both);
  Benchmark benchmark = benchmark_of({"x + 1, sum(x * x)"});
  benchmark.variants.push_back(bench::variant("lazy", both));
  benchmark.variants.push_back(
      bench::variant("compiled", [&](const Tensor& x) { return compiled(x); }));
  CHECK(bench::run(benchmark).measurements.size() == 3);
}

TEST_CASE("an unfused form that would exhaust memory is left out") {
  const bench::Report report =
      bench::run(benchmark_of({"(arange(2**20)[:, None] * arange(2**20))[0, :9] + 1"}));
  CHECK(report.measurements.size() == 1);
  CHECK(report.notes.at(0).c_str() == doctest::Contains("would not fit"));
}

TEST_CASE("an input has its dtype, shape, distribution and layout") {
  const Tensor plain = parse_input(" x = int16[n, 3] integers(5, 8)").make(40);
  CHECK(plain.dtype() == int16);
  CHECK(plain.shape() == Shape{40, 3});
  CHECK(numbers(unique(plain)) == Numbers{5, 6, 7});
  const std::pair<const char*, Dims> layouts[] = {
      {"fortran", {1, 40}}, {"reversed", {-3, -1}}, {"stepped", {6, 2}}, {"unaligned", {3, 1}}};
  for (const auto& [layout, strides] : layouts) {
    const Tensor x = parse_input(std::string("x=int16[n,3] integers(5,8) ") + layout).make(40);
    CHECK(x.strides() == strides);
    CHECK(have_same_bits(x, plain));
  }
  const void* address = parse_input("x=float64[8] unaligned").make(1).raw_data();
  CHECK(reinterpret_cast<std::uintptr_t>(address) % 64 == 8);
  CHECK_FALSE(
      have_same_bits(parse_input("a=float32[n]").make(9), parse_input("b=float32[n]").make(9)));
  CHECK(parse_input("x=complex64[n // 2] standard_normal()").make(8).shape() == Shape{4});
  CHECK(parse_input("x=bool[]").make(8).ndim() == 0);

  CHECK_ERROR(parse_input("float32[n]"), "is written as");
  CHECK_ERROR(parse_input("x=float31[n]"), "no dtype");
  CHECK_ERROR(parse_input("x=float32"), "needs a shape");
  CHECK_ERROR(parse_input("x=float32[n] sideways"), "has no layout");
  CHECK_ERROR(parse_input("x=float32[n,n]").make(1'000'000), "a quarter of memory");
}

TEST_CASE("rivals take turns, and what precedes a call precedes every one") {
  std::string order;
  const std::array rivals{bench::Timed{[&] { order += 'a'; }, [&] { order += '.'; }},
                          bench::Timed{[&] { order += 'b'; }, [&] { order += '.'; }}};
  CHECK(bench::time_in_turns(rivals, 0)[1].calls == 3);
  CHECK(order == ".a.b.a.b.a.b");
}

TEST_CASE("a bandwidth probe touches every word that it is credited with, once") {
  constexpr std::int64_t words = bench::probe_block_bytes / 4;
  const Tensor source = uniform({12 * words}, uint32, 0, 1e9);
  for (const int streams : {1, bench::most_probe_streams}) {
    for (const bool is_fancy : {false, true}) {
      const Tensor destination = zeros({24 * words}, uint32).copy();
      const auto probe = [&] {
        return bench::move_bytes({static_cast<const std::byte*>(source.raw_data()), 12,
                                  static_cast<std::byte*>(destination.mutable_raw_data()), 20},
                                 {streams, is_fancy ? 2048 : 0, is_fancy});
      };
      for (std::int64_t word = 0; word < source.size(); word += 37) {
        const std::uint32_t before = probe();
        source.data<std::uint32_t>()[word] ^= 1;
        CHECK(probe() != before);
      }
      CHECK(array_equal(destination, astype(arange(24 * words) < 20 * words, uint32)));
    }
  }
}

TEST_CASE("a comparison calls a change real only beyond the spread") {
  const auto report_of = [](const char* variant, double median, double spread) {
    return bench::Report{.measurements = {{.variant = variant,
                                           .median_seconds = median,
                                           .lower_quartile_seconds = median - spread,
                                           .upper_quartile_seconds = median + spread}}};
  };
  const bench::Report before = report_of("f", 2, 0.1);
  CHECK(bench::compare(before, report_of("f", 1, 0.1)).c_str() ==
        doctest::Contains("2.00x   faster"));
  CHECK(bench::compare(before, report_of("f", 4, 0.1)).c_str() == doctest::Contains("slower"));
  CHECK(bench::compare(before, report_of("f", 3, 1)).c_str() == doctest::Contains("level"));
  CHECK_ERROR(bench::compare(before, report_of("g", 1, 0)), "no variant");
}
