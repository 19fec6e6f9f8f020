#include <fmt/format.h>
#include <fmt/ranges.h>

#include <frit/dims.hpp>

namespace frit {

void Dims::spill(std::int64_t value) {
  if (spilled_.empty()) {
    spilled_.assign(held_.begin(), held_.end());
    held_ = {};
  }
  spilled_.push_back(value);
}

std::string to_string(const Dims& dims) {
  return fmt::format("({}{})", fmt::join(dims, ", "), dims.size() == 1 ? "," : "");
}

}  // namespace frit
