#include "engine/formula/vocabulary.hpp"

#include <algorithm>
#include <array>

namespace frit::formula {
namespace {

using language::Library;

// A table that is not named here is out of reach, so a new one starts that way.
constexpr auto open_topics = std::to_array<std::string_view>({
    "Making arrays",
    "Dtypes",
    "Shapes and views",
    "Joining, padding and windows",
    "Indexing, searching and counting",
    "Elementwise functions",
    "More arithmetic",
    "Complex numbers",
    "Reductions",
    "Statistics and distances",
    "Scans",
    "Order",
    "Products",
    "Images",
    "Quantized numbers",
    "Python's math module",
    "Modules",
});

// Of the other topics.
constexpr auto open_names = std::to_array<std::string_view>({
    "builtins.len",
    "builtins.int",
    "builtins.float",
    "ndarray.dtype",
    "ndarray.itemsize",
    "ndarray.nbytes",
    "ndarray.item",
});

constexpr auto closed_names = std::to_array<std::string_view>({
    // These would show what the host had left in memory.
    "empty",
    "empty_like",
    "ndarray",
    // These make lists as long as an axis.
    "unstack",
    "split",
    "array_split",
    "hsplit",
    "vsplit",
    "dsplit",
    // These have no result but a write.
    "put",
    "put_along_axis",
    "copyto",
    "ufunc.at",
    "ndarray.put",
    "ndarray.sort",
    "ndarray.partition",
    // This calls a function.
    "fromfunction",
});

bool is_open(std::string_view topic, std::string_view name) {
  return std::ranges::count(open_topics, topic) > 0 ? std::ranges::count(closed_names, name) == 0
                                                    : std::ranges::count(open_names, name) > 0;
}

}  // namespace

const Library& vocabulary() {
  static const auto* const library = new Library("a formula", is_open);
  return *library;  // never destroyed, since static destructors may still call a formula
}

}  // namespace frit::formula
