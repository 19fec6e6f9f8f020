#pragma once

#include <algorithm>
#include <sstream>

#include <frit/language.hpp>

#include "support.hpp"

namespace frit::testing {

/// Seeded whole numbers from 0 to 7, whose sums are exact in any order.
inline Tensor digits(const Shape& shape, DType dtype = float64, unsigned seed = 1) {
  return astype(uniform(shape, uint8, 0, 8, seed), dtype).copy();
}

/// Each number gives another graph, and so another kernel.
inline Tensor formula(int number, const Tensor& x) {
  constexpr std::array steps{Op::add,         Op::subtract,   Op::multiply,    Op::maximum,
                             Op::bitwise_xor, Op::bitwise_or, Op::bitwise_and, Op::minimum};
  Tensor result = ~x;
  for (; number > 0; number /= std::ssize(steps)) {
    result = apply(steps[number % steps.size()], -std::move(result), x);
  }
  return result;
}

inline Tensor blurred(const Tensor& x) {
  const Tensor rows = x(slice(_, -2)) + x(slice(1, -1)) + x(slice(2, _));
  return rows(all, slice(_, -2)) + rows(all, slice(1, -1)) + rows(all, slice(2, _));
}

inline std::string output_of(const std::string& program) {
  std::ostringstream output;
  Interpreter(output).run(program, {.print_last = true});
  return output.str();
}

/// Results that between them use all that a thread or the process keeps: the pool, scratch rows,
/// windows, a sorter, a generator, BLAS and the language's library. `x` is a matrix of digits.
inline std::vector<Tensor> use_everything(const Tensor& x) {
  const Tensor e = exp(x - max(x, -1, keepdims));
  const Tensor corner = x(slice(_, 96), slice(_, 96));
  std::vector<Tensor> results{e / sum(e, -1, keepdims), blurred(sqrt(blurred(sqrt(x)))),
                              sort(ravel(x + 0.5)), matmul(corner, corner + 1), var(x, 0)};
  for (const Tensor& result : results) {
    eval(result);
  }
  random::seed(7);
  results.push_back(random::thread_generator().random({100}).copy());
  results.push_back(scalar(std::stoi(output_of("sum(arange(5) * 2)"))));
  return results;
}

}  // namespace frit::testing
