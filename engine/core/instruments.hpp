#pragma once

#include <chrono>
#include <cstdint>
#include <exception>

#include <frit/evaluation.hpp>

#include "ir/work.hpp"

// How tests and benchmarks look into the engine. Each acts on its own thread.
namespace frit::engine {

Counters& thread_counters();

/// Empties the caches of plans and code, and adds up the plans that are asked for from then on.
class Survey {
public:
  Survey();
  Survey(const Survey&) = delete;
  ~Survey() { current = outer_; }

  static inline constinit thread_local Survey* current = nullptr;

  ir::Work work;
  std::chrono::duration<double> compile_time{};

private:
  Survey* outer_;
};

/// Has every new node go to memory.
class WithoutFusion {
public:
  /// Thrown for a node that is so large that a few like it would exhaust memory.
  struct TooLarge : std::exception {
    const char* what() const noexcept override { return "too large to compute without fusion"; }
  };

  WithoutFusion();
  WithoutFusion(const WithoutFusion&) = delete;
  ~WithoutFusion() { most_bytes = outer_most_bytes_; }

  static inline constinit thread_local std::int64_t most_bytes = 0;  ///< 0 while there is fusion

private:
  std::int64_t outer_most_bytes_;
};

}  // namespace frit::engine
