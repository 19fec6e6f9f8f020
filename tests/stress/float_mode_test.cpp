#include <cfenv>

#include "oracle.hpp"
#include "workloads.hpp"

using namespace frit;
using namespace frit::testing;

namespace {

/// Sets the thread's mode as a host might, for as long as it lives.
class HostMode {
public:
  enum class Kind : std::uint8_t { flush_to_zero, round_upwards, trap };

  explicit HostMode(Kind kind) {
    std::fegetenv(&previous_);
    if (kind == Kind::round_upwards) {
      std::fesetround(FE_UPWARD);
    } else if (kind == Kind::trap) {
      std::feclearexcept(FE_ALL_EXCEPT);
      feenableexcept(FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW);
    } else {
#if defined(__x86_64__)
      __builtin_ia32_ldmxcsr(__builtin_ia32_stmxcsr() | 0x8040);  // and denormals are zero
#elif defined(__aarch64__)
      asm volatile("msr fpcr, %0" : : "r"(std::uint64_t{1} << 24));
#endif
    }
  }
  HostMode(const HostMode&) = delete;
  ~HostMode() { std::fesetenv(&previous_); }

private:
  std::fenv_t previous_{};
};

constexpr double tiny = 1e-310;

Tensor text(const std::string& words) {
  return array(std::vector<std::uint8_t>(words.begin(), words.end()));
}

bool flushes() {
  const volatile double number = tiny;
  return number / 2 == 0;
}

}  // namespace

TEST_CASE("results do not depend on the caller's floating-point mode") {
  const Tensor x = (uniform({200'000}) * tiny).copy();
  const Tensor small = x(slice(_, 50));
  const Tensor singles = (uniform({5000}, float32) * 1e-39).copy();
  const Tensor matrix = (uniform({300, 300}) * 1e-156).copy();
  const Tensor boxes = (array({0., 0., 2., 2., 0., 0., 2., 3.}) * 1e-158).copy();
  const auto third = compile([](const Tensor& a) { return a / 3; });
  const std::vector<std::function<Tensor()>> programs{
      [&] { return x / 3 + x; },
      [&] { return sum(x); },
      [&] { return third(small); },
      [&] { return compile("x + 1e-310 / 3", {"x"})(small); },
      [&] { return small > 0; },
      [&] { return log(small) + exp(small - 730) + tan(small) + power(small, 1.01); },
      [&] { return (small - small) / 0 + 1 / (small * 0); },
      [&] { return singles * 0.7 + 1e-40; },
      [&] { return astype(astype(singles, bfloat16), float64); },
      [&] { return matmul(matrix, matrix); },
      [&] { return sort(x); },
      [&] { return sort(reshape(x, {-1, 8})); },
      [&] { return argsort(x); },
      [&] { return argmax(x); },
      [&] { return unique(small); },
      [&] { return quantile(x, 0.3); },
      [&] { return flatnonzero(x); },
      [&] { return any(x); },
      [&] { return searchsorted(sort(small), x); },
      [&] { return interp(x, sort(small), small); },
      [&] { return histogram(x, 7).edges; },
      [&] { return histogram(x, 7).counts; },
      [&] { return linspace(0, tiny, 7); },
      [&] { return arange(tiny, 1e-309, tiny); },
      [&] { return gradient(small, 0, 1e-309); },
      [&] { return random::default_rng(1).uniform(tiny, 1e-309, Shape{9}); },
      [&] { return non_max_suppression(reshape(boxes, {2, 4}), arange(2.0), 0.5); },
      [&] { return scalar(tiny) / 3 + scalar(tiny); },
      [&] { return scalar(singles(0).item<double>()); },
      [&] { return scalar(static_cast<bool>(small(0))); },
      [&] { return scalar(finfo(float64).smallest_subnormal); },
      [&] { return text(to_string(small) + to_string(singles) + to_string(singles(0).item())); },
      [&] { return text(output_of("x = 1e-310\nx / 3, x > 0, 1 / 3, math.sqrt(x), f'{x:g}'")); },
      [&] {
        Tensor copy = small.copy();
        copy /= 3;
        copy(0) = scalar(1e-40F);
        return copy;
      }};

  for (const int threads : {1, 3}) {
    for (const HostMode::Kind kind :
         {HostMode::Kind::flush_to_zero, HostMode::Kind::round_upwards, HostMode::Kind::trap}) {
      std::vector<Tensor> results;
      {
        // Workers start, and kernels are compiled, while the mode is in force.
        const HostMode mode(kind);
        const ThreadCount count(threads);
        engine::forget_plans();
        for (const auto& program : programs) {
          results.push_back(program().copy());
        }
      }
      engine::forget_plans();
      for (std::size_t program = 0; program < programs.size(); ++program) {
        INFO("program ", program, " in mode ", kind, " on ", threads, " threads");
        CHECK(have_same_bits(results[program], programs[program]()));
      }
    }
  }
}

TEST_CASE("the caller's mode is left as it was, after an error too") {
  const Tensor x = digits({100'000});
  const HostMode mode(HostMode::Kind::flush_to_zero);
  eval(x / 3);
  CHECK_ERROR(eval(take(x, arange(200'000))), "out of range");
  CHECK_ERROR(output_of("1 / 0"), "division");
  CHECK(flushes());
}

TEST_CASE("the blocks of a parallel loop all run in the standard mode") {
  const HostMode mode(HostMode::Kind::flush_to_zero);
  const ThreadCount threads(3);
  const auto flushed = [](std::int64_t /*index*/) { return flushes() ? 1 : 0; };
  CHECK(parallel_reduce({0, 100'000}, 0, flushed, std::plus()) == 0);
  task_scope([](TaskScope& scope) { scope.spawn([] { CHECK(!flushes()); }); });
}
