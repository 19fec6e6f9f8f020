#pragma once

#include <array>
#include <concepts>
#include <cstdint>
#include <span>
#include <string>

#include <frit/tensor.hpp>

namespace frit {

/// Computes and stores the tensors, sharing passes between them. A view evaluates all of the array
/// that it looks into, since the two share memory.
void eval(std::span<const Tensor> tensors);

template <std::same_as<Tensor>... Tensors>
void eval(const Tensors&... tensors) {
  eval(std::array<Tensor, sizeof...(Tensors)>{tensors...});
}

/// `x`, computed into memory before anything reads it: fusion stops here.
Tensor materialize(Tensor x);

/// What `explain` shows beside the kernels, their loops and the buffers.
struct Detail {
  bool ir = false;
  bool llvm = false;
  bool assembly = false;
};

/// How the tensors would be evaluated. Nothing is run.
std::string explain(std::span<const Tensor> tensors, Detail detail = {});
std::string explain(const Tensor& tensor, Detail detail = {});

/// Running totals for the calling thread. Subtract two readings to count what happened between.
struct Counters {
  std::int64_t kernels = 0;          ///< run
  std::int64_t compilations = 0;     ///< calls of the code generator
  std::int64_t temporary_bytes = 0;  ///< of buffers between kernels

  Counters operator-(const Counters& earlier) const {
    return {kernels - earlier.kernels, compilations - earlier.compilations,
            temporary_bytes - earlier.temporary_bytes};
  }
};
Counters counters();

/// The threads that evaluation uses, the caller's included. The default is FRIT_THREADS, or else
/// the CPUs that affinity and the container's quota allow. With 1, no thread is started. Under a
/// `ThreadLimit`, `thread_count` is no more than that.
int thread_count();
void set_thread_count(int count);

}  // namespace frit
