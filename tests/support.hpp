#pragma once

#include <doctest/doctest.h>

#include <cstring>
#include <random>
#include <string>

#include <frit/frit.hpp>

namespace frit::testing {

/// An evaluated tensor of seeded values in [low, high).
inline Tensor uniform(const Shape& shape, DType dtype = float64, double low = 0, double high = 1,
                      unsigned seed = 1) {
  std::mt19937_64 generator(seed);
  std::uniform_real_distribution<double> distribution(low, high);
  Tensor result = empty(shape, dtype);
  auto* bytes = static_cast<std::byte*>(result.mutable_raw_data());
  for (std::int64_t element = 0; element < result.size(); ++element) {
    Scalar(distribution(generator)).cast(dtype).write(bytes + element * itemsize(dtype));
  }
  return result.copy();
}

/// What the calling thread did during `work`.
template <class Work>
Counters count(const Work& work) {
  const Counters before = counters();
  work();
  return counters() - before;
}

inline bool have_same_bits(const Tensor& a, const Tensor& b) {
  return a.dtype() == b.dtype() && a.shape() == b.shape() &&
         std::memcmp(a.copy().raw_data(), b.copy().raw_data(), a.nbytes()) == 0;
}

using Numbers = std::vector<double>;

inline Numbers numbers(const Tensor& x) {
  return x.to_vector<double>();
}

/// The message of the error that `work` throws.
template <class Work>
std::string error_of(const Work& work) {
  try {
    work();
  } catch (const Error& error) {
    return error.what();
  }
  return "no error";
}

/// Sets the thread count for as long as it lives.
class ThreadCount {
public:
  explicit ThreadCount(int count) : previous_(thread_count()) { set_thread_count(count); }
  ThreadCount(const ThreadCount&) = delete;
  ~ThreadCount() { set_thread_count(previous_); }

private:
  int previous_;
};

}  // namespace frit::testing

// NOLINTNEXTLINE(bugprone-macro-parentheses)
#define CHECK_ERROR(expression, words) \
  CHECK(::frit::testing::error_of([&] { expression; }).c_str() == doctest::Contains(words))
