#include <doctest/doctest.h>
#include <llvm/IR/Module.h>
#include <sys/mman.h>
#include <unistd.h>

#include <array>
#include <future>

#include <frit/error.hpp>

#include "harness.hpp"
#include "llc.hpp"

namespace frit::codegen::testing {
namespace {

const Call add_floats{Op::add, float32, {float32, float32}};

bool is_mapped(void* address) {
  char* byte = static_cast<char*>(address);
  return msync(byte - reinterpret_cast<std::uintptr_t>(byte) % getpagesize(), 1, MS_ASYNC) == 0;
}

Width one_register(const Call& call, const Target& target) {
  return {target.vector_bytes / itemsize(call.inputs.back()), 1};
}

TEST_CASE("a target describes its vector unit") {
  const std::string x86 = "x86_64-linux-gnu";
  const Target oldest = Target::named("x86-64", x86);
  CHECK(oldest.extension == Extension::sse2);
  CHECK(oldest.masked_element_bytes == 0);
  CHECK_FALSE(Target::named("x86-64-v2", x86).has_fma());
  CHECK(Target::named("haswell", x86).vector_bytes == 32);

  const Target widest = Target::named("x86-64-v4", x86);
  CHECK(widest.vector_bytes == 64);
  CHECK(widest.vector_registers == 32);
  CHECK(widest.masked_element_bytes == 1);
  CHECK(widest.has("avx512f"));
  CHECK_FALSE(widest.has("avx512"));

  const Target arm = Target::named("neoverse-n1", "aarch64-linux-gnu");
  CHECK(arm.extension == Extension::neon);
  CHECK(arm.vector_bytes == 16);
  CHECK(arm.vector_registers == 32);

  CHECK(Target::host().missing_feature().empty());
  CHECK_THROWS_WITH_AS(Target::named("abacus"), doctest::Contains("abacus"), Error);
  CHECK_THROWS_WITH_AS(Target::named("generic", "riscv64"), doctest::Contains("riscv64"), Error);
}

TEST_CASE("code outlives its module, and is freed with the last reference") {
  std::shared_ptr<const Code> code;
  {
    llvm::LLVMContext context;
    code = link(*build_loop(context, add_floats, Target::host(), {}), Target::host());
  }
  void* address = code->address("kernel");
  std::array numbers{2.0F, 3.0F, 0.0F};
  std::array<void*, 3> columns{&numbers[0], &numbers[1], &numbers[2]};
  reinterpret_cast<void (*)(void**, std::int64_t)>(address)(columns.data(), 1);
  CHECK(numbers[2] == 5);
  CHECK_THROWS_WITH_AS(code->address("absent"), doctest::Contains("absent"), Error);

  CHECK(is_mapped(address));
  code.reset();
  CHECK_FALSE(is_mapped(address));
}

TEST_CASE("several threads compile at once") {
  const auto count_wrong_answers = [](int thread) {
    int wrong = 0;
    for (int i = 0; i < 10; ++i) {
      const Call call{Op::add, int32, {int32}, 100 * thread + i};
      wrong += run(call, Target::host(), {4, 1}, {{1}}).front() != Scalar(100 * thread + i + 1);
    }
    return wrong;
  };
  std::array<std::future<int>, 4> threads;
  for (int thread = 0; thread < std::ssize(threads); ++thread) {
    threads[thread] = std::async(std::launch::async, count_wrong_answers, thread);
  }
  for (auto& thread : threads) {
    CHECK(thread.get() == 0);
  }
}

TEST_CASE("operations compile to NEON vector code") {
  const Target target = Target::named("generic", "aarch64-linux-gnu");
  const std::vector<std::pair<Call, std::string>> cases{
      {{Op::exp, float32, {float32}}, "fmla\tv"},
      {{Op::power, float64, {float64, float64}}, "fmla\tv"},
      {{Op::erf, float64, {float64}}, "fmla\tv"},
      {{Op::sin, float32, {float32}}, "Sleef_finz_sinf4_u10advsimd"},
      {{Op::gammaln, float64, {float64}}, "lgammal_r"},
      {{Op::maximum, float32, {float32, float32}}, "fmax\tv"},
      {{Op::cast, int32, {float32}}, "fcvtzs\tv"},
      {{Op::cast, float16, {float64}}, "fcvtn\tv"},
      {{Op::floor_divide, int64, {int64}, std::int64_t{7}}, "umull\tv"},
      {{Op::remainder, int32, {int32, int32}}, "fdiv\tv"},
  };
  for (const auto& [call, expected] : cases) {
    llvm::LLVMContext context;
    const Width width = one_register(call, target);
    const std::string text = assembly_from_llc(*build_loop(context, call, target, width));
    CHECK_MESSAGE(text.find(expected) != std::string::npos, describe(call, {}, target, width));
  }
}

#ifdef __x86_64__
std::string assembly_of(const Call& call, const Target& target) {
  llvm::LLVMContext context;
  return assembly(*build_loop(context, call, target, one_register(call, target)), target);
}

TEST_CASE("a CPU that prefers 256-bit vectors still gets 512-bit ones") {
  CHECK(assembly_of(add_floats, Target::named("skylake-avx512")).find("zmm") != std::string::npos);
}

TEST_CASE("conversions and divisions stay on vectors") {
  const std::vector<Call> calls{
      {Op::cast, int32, {float32}},
      {Op::cast, uint8, {float32}},
      {Op::cast, int64, {float64}},
      {Op::cast, float64, {int64}},
      {Op::cast, float16, {float64}},
      {Op::cast, float64, {float16}},
      {Op::floor, float32, {float32}},
      {Op::floor_divide, int32, {int32, int32}},
      {Op::floor_divide, int64, {int64}, std::int64_t{3600}},
      {Op::remainder, uint64, {uint64}, std::uint64_t{7}},
  };
  for (const char* cpu : {"x86-64", "x86-64-v3", "x86-64-v4"}) {
    const Target target = Target::named(cpu);
    for (const Call& call : calls) {
      const std::string text = assembly_of(call, target);
      for (const char* scalar : {"call", "divl", "divq", "mulq", "mulx", "2si", "si2"}) {
        CHECK_MESSAGE(text.find(scalar) == std::string::npos,
                      describe(call, {}, target, one_register(call, target)), " has ",
                      std::string(scalar));
      }
    }
  }
}

TEST_CASE("a backend that is not linked in is an error") {
  const Target target = Target::named("generic", "aarch64-linux-gnu");
  CHECK_THROWS_WITH_AS(assembly_of(add_floats, target), doctest::Contains("aarch64"), Error);
}
#endif

}  // namespace
}  // namespace frit::codegen::testing
