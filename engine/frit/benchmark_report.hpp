#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

#include <frit/chart.hpp>

namespace frit::bench {

/// Whether a call finds what the last one left in the CPU's caches.
enum class Caches : std::uint8_t { warm, cold };

/// One variant at one size and thread count.
struct Measurement {
  std::string variant;
  std::int64_t size = 0;
  int threads = 1;

  double compile_seconds = 0;  ///< with no kernel cached
  double median_seconds = 0;
  double lower_quartile_seconds = 0;
  double upper_quartile_seconds = 0;
  std::int64_t calls = 0;

  std::int64_t kernels = 0;
  std::int64_t temporary_bytes = 0;

  // The problem's, and so the same for every variant.
  std::int64_t bytes = 0;  ///< of the inputs that are read, and of the results
  std::int64_t operations = 0;
  double memory_seconds = 0;      ///< that this machine takes just to move the bytes
  double arithmetic_seconds = 0;  ///< that the operations would take at its peak rate

  double bytes_per_second() const { return static_cast<double>(bytes) / median_seconds; }
  double operations_per_second() const { return static_cast<double>(operations) / median_seconds; }
  double least_seconds() const { return std::max(memory_seconds, arithmetic_seconds); }
  double roofline_share() const { return least_seconds() / median_seconds; }

  bool operator==(const Measurement&) const = default;
};

/// Bytes per second over a working set of one size. A copy counts what it reads and what it writes.
struct Bandwidth {
  std::int64_t bytes = 0;
  double read = 0;
  double write = 0;
  double copy = 0;

  bool operator==(const Bandwidth&) const = default;
};

/// The machine's measured limits at one thread count.
struct Roofline {
  int threads = 1;
  double float32_operations_per_second = 0;
  std::vector<Bandwidth> bandwidths;  ///< empty unless the machine was surveyed

  bool operator==(const Roofline&) const = default;
};

struct Report {
  std::string cpu;
  Caches caches = Caches::warm;
  std::vector<Measurement> measurements;
  std::vector<Roofline> rooflines;
  std::vector<std::string> notes;  ///< what was left out, and why

  bool operator==(const Report&) const = default;
};

std::string to_table(const Report& report);
/// Bytes per second beside the roofline: lines over a sweep of sizes, and otherwise bars.
Chart to_chart(const Report& report);
/// A table of the measurements of the same variant, size and thread count in both.
std::string compare(const Report& before, const Report& after);

}  // namespace frit::bench
