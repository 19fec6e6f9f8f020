#include "engine/products/blas.hpp"

#include <sched.h>

#include <condition_variable>
#include <mutex>
#include <tuple>

#include "engine/products/shared_library.hpp"
#include "runtime/locks.hpp"

namespace frit::engine::blas {
namespace {

// The values that the CBLAS standard gives its enumerations.
constexpr int row_major = 101;
constexpr int as_it_is = 111;
constexpr int transposed = 112;
constexpr int lower_triangle = 122;

template <class T>
using Gemm = void(int layout, int a_form, int b_form, int rows, int columns, int depth, T alpha,
                  const T* a, int a_stride, const T* b, int b_stride, T beta, T* c, int c_stride);

template <class T>
using Syrk = void(int layout, int triangle, int a_form, int rows, int depth, T alpha, const T* a,
                  int a_stride, T beta, T* c, int c_stride);

/// Confines the calling thread to the CPU that it is on, for as long as it lives.
class OnOneCpu {
public:
  OnOneCpu() {
    cpu_set_t current{};
    CPU_SET(sched_getcpu(), &current);
    is_confined_ = sched_getaffinity(0, sizeof previous_, &previous_) == 0 &&
                   sched_setaffinity(0, sizeof current, &current) == 0;
  }
  OnOneCpu(const OnOneCpu&) = delete;
  ~OnOneCpu() {
    if (is_confined_) {
      sched_setaffinity(0, sizeof previous_, &previous_);
    }
  }

private:
  cpu_set_t previous_{};
  bool is_confined_;
};

// As it loads, OpenBLAS starts a thread for each further CPU that it may use. Showing it one CPU
// prevents that without changing the environment, which other threads may be reading.
SharedLibrary load_without_threads() {
  const OnOneCpu confinement;
  SharedLibrary library("libopenblas.so.0", "libopenblas0-pthread");
  library.function<void(int)>("openblas_set_num_threads")(1);
  return library;
}

class OpenBlas {
public:
  template <class Function>
  Function* get() const {
    return std::get<Function*>(functions_);
  }

  // Each call holds one of a fixed number of work buffers.
  void lock() {
    std::unique_lock guard(mutex_);
    buffer_freed_.wait(guard, [&] { return free_buffers_ > 0; });
    --free_buffers_;
  }
  void unlock() {
    const std::lock_guard guard(mutex_);
    ++free_buffers_;
    buffer_freed_.notify_one();
  }

private:
  static constexpr int buffers = 48;  // every build has at least 50

  /// The serial builds hand out their buffers without a lock.
  bool is_reentrant() const { return library_.function<int()>("openblas_get_parallel")() != 0; }

  SharedLibrary library_ = load_without_threads();
  std::tuple<Gemm<float>*, Gemm<double>*, Syrk<float>*, Syrk<double>*> functions_{
      library_.function<Gemm<float>>("cblas_sgemm"), library_.function<Gemm<double>>("cblas_dgemm"),
      library_.function<Syrk<float>>("cblas_ssyrk"),
      library_.function<Syrk<double>>("cblas_dsyrk")};
  // Not a std::counting_semaphore, which in g++ 12 can miss a wake-up.
  int free_buffers_ = is_reentrant() ? buffers : 1;
  std::mutex mutex_;
  std::condition_variable buffer_freed_;
};

OpenBlas& open_blas() {
  static auto* const instance = new OpenBlas;  // static destructors may still multiply
  return *instance;
}

}  // namespace

template <class T>
void multiply(Extents extents, Matrix<const T> a, Matrix<const T> b, Matrix<T> product) {
  const runtime::NoFork no_fork;
  OpenBlas& library = open_blas();
  const std::lock_guard buffer(library);
  library.get<Gemm<T>>()(row_major, a.is_transposed ? transposed : as_it_is,
                         b.is_transposed ? transposed : as_it_is, extents.rows, extents.columns,
                         extents.depth, 1, a.first, a.stride, b.first, b.stride, 0, product.first,
                         product.stride);
}

template <class T>
void multiply_by_transpose(Extents extents, Matrix<const T> a, Matrix<T> product) {
  const runtime::NoFork no_fork;
  OpenBlas& library = open_blas();
  const std::lock_guard buffer(library);
  library.get<Syrk<T>>()(row_major, lower_triangle, a.is_transposed ? transposed : as_it_is,
                         extents.rows, extents.depth, 1, a.first, a.stride, 0, product.first,
                         product.stride);
}

template void multiply(Extents, Matrix<const float>, Matrix<const float>, Matrix<float>);
template void multiply(Extents, Matrix<const double>, Matrix<const double>, Matrix<double>);
template void multiply_by_transpose(Extents, Matrix<const float>, Matrix<float>);
template void multiply_by_transpose(Extents, Matrix<const double>, Matrix<double>);

}  // namespace frit::engine::blas
