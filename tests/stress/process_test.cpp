#include <cstdlib>
#include <thread>

#include "oracle.hpp"
#include "process.hpp"
#include "workloads.hpp"

using namespace frit;
using namespace frit::testing;

namespace {

/// It is made before anything that the library keeps for a thread, and so is destroyed after.
struct LastWords {
  std::function<bool()> work;

  ~LastWords() {
    if (work && !work()) {
      std::_Exit(1);
    }
  }
};

}  // namespace

TEST_CASE("a child evaluates and compiles, whatever other threads were doing at the fork") {
  const ThreadCount threads(3);
  const Tensor x = digits({100}, int32);
  const Tensor matrix = digits({500, 300});
  const std::vector<Tensor> expected = use_everything(matrix);
  const Tensor corner = matrix(slice(_, 96), slice(_, 96));
  const std::array<std::function<void(int)>, 5> chores{
      [&](int round) { eval(formula(round, x)); }, [&](int /*round*/) { eval(x + x * 2); },
      [&](int round) { empty({100'000 + round % 50 * 100'000}); },
      [&](int /*round*/) { eval(sum(matmul(corner, corner), 0)); },
      [&](int /*round*/) {
        std::this_thread::sleep_for(std::chrono::milliseconds(20));
        engine::forget_plans();
      }};
  std::vector<std::jthread> busy;
  busy.reserve(chores.size());
  for (const auto& chore : chores) {
    busy.emplace_back([&chore](const std::stop_token& token) {
      for (int round = 0; !token.stop_requested(); ++round) {
        chore(round);
      }
    });
  }
  for (int child = 0; child < 30; ++child) {
    REQUIRE(outcome_in_child([&] {
              engine::forget_plans();
              return is_as_interpreted(formula(child, x)) &&
                     have_same_bits(matmul(corner, corner + 1), expected[3]) &&
                     (child % 10 != 0 ||
                      std::ranges::equal(use_everything(matrix), expected, have_same_bits));
            }) == "ok");
  }
}

TEST_CASE("a thread ends cleanly with tensors in its own storage, whose destructors evaluate") {
  const ThreadCount threads(1);
  const Tensor x = digits({500, 300});
  CHECK(outcome_in_child([&] {
          std::thread([&] {
            static thread_local LastWords last_of_thread;
            last_of_thread.work = [&x, expected = use_everything(x)] {
              return std::ranges::equal(use_everything(x), expected, have_same_bits);
            };
          }).join();
          return true;
        }) == "ok");
}
