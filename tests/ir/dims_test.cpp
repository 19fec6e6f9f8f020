#include <doctest/doctest.h>

#include <algorithm>
#include <vector>

#include <frit/dims.hpp>

namespace frit {
namespace {

TEST_CASE("dims of any length are copied, moved and extended apart from each other") {
  std::vector<std::int64_t> expected;
  for (Dims dims; dims.size() <= max_rank;) {
    Dims copy = dims;
    CHECK(copy == dims);
    copy.push_back(-1);
    CHECK(copy != dims);
    CHECK(std::ranges::equal(dims, expected));

    expected.push_back(dims.size());
    copy.back() = dims.size();
    Dims moved = std::move(copy);
    copy = moved;
    moved[0] = -1;
    dims = std::move(copy);
    CHECK(std::ranges::equal(dims, expected));
  }
}

}  // namespace
}  // namespace frit
