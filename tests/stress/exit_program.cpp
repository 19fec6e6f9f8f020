// Exits with tensors in static storage, a static destructor that compiles and evaluates, and
// another thread that is compiling. It is linked to the library, as a host is.

#include <cstdlib>
#include <thread>

#include "workloads.hpp"

using namespace frit;
using namespace frit::testing;

namespace {

/// It is made before anything that the library makes on first use, and so is destroyed after.
struct LastWords {
  std::vector<Tensor> expected;

  ~LastWords() {  // NOLINT(bugprone-exception-escape): that fails the test
    for (const int threads : {1, 3}) {
      set_thread_count(threads);
      const Tensor new_kernel = formula(threads, zeros({9}, int16).copy()) * 0;
      if (any(new_kernel).item<bool>() ||
          !std::ranges::equal(use_everything(digits({500, 300})), expected, have_same_bits)) {
        std::_Exit(1);
      }
    }
  }
} last_words;

const Tensor matrix = digits({500, 300});
const Tensor pending = matrix * 2;
const auto compiled = compile([](const Tensor& x) { return x + 1; });

}  // namespace

int main() {
  compiled(matrix);
  set_thread_count(1);
  last_words.expected = use_everything(matrix);
  std::thread([x = digits({9}, int32)] {
    for (int number = 0;; ++number) {
      eval(formula(number, x));
    }
  }).detach();
}
