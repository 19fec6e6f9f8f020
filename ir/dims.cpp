#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <bit>

#include <frit/dims.hpp>

namespace frit {
namespace {

/// Spilled values have room up to the next power of two.
std::int64_t* copy_with_room(std::span<const std::int64_t> values, unsigned least) {
  auto* copy = new std::int64_t[std::bit_ceil(least)];
  std::ranges::copy(values, copy);
  return copy;
}

}  // namespace

void Dims::spill(std::int64_t value) {
  if (size_ == capacity || std::has_single_bit<unsigned>(size_)) {
    std::int64_t* larger = copy_with_room(*this, size_ + 1);
    release();
    storage_.spilled = larger;
  }
  storage_.spilled[size_++] = value;
}

void Dims::copy_spilled() {
  storage_.spilled = copy_with_room(*this, size_);
}

void Dims::free_spilled() noexcept {
  delete[] storage_.spilled;
}

std::string to_string(const Dims& dims) {
  return fmt::format("({}{})", fmt::join(dims, ", "), dims.size() == 1 ? "," : "");
}

}  // namespace frit
