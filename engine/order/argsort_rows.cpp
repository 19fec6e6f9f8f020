#include <algorithm>
#include <numeric>

#include <frit/views.hpp>

#include "engine/core/primitives.hpp"
#include "engine/core/tasks.hpp"
#include "engine/order/lanes.hpp"
#include "runtime/checkpoints.hpp"

namespace frit::engine {
namespace {

template <class Key>
void order_rows(const Key* keys, std::int64_t width, std::span<std::int64_t> positions) {
  runtime::Checkpoints checkpoints;
  std::iota(positions.begin(), positions.end(), 0);
  std::ranges::sort(positions, [&](std::int64_t a, std::int64_t b) {
    const Key* row = keys + a * width;
    const auto [own, other] = std::mismatch(row, row + width, keys + b * width);
    checkpoints.after(own - row + 1);
    return own != row + width ? *own < *other : a < b;
  });
}

template <class Key>
void order_each(const Shape& shape, std::span<const ir::Routine::Operand> operands,
                std::byte* result) {
  const auto* keys = reinterpret_cast<const Key*>(operands[0].data);
  auto* positions = reinterpret_cast<std::int64_t*>(result);
  const std::int64_t width = shape.back();
  const std::int64_t height = shape[shape.size() - 2];
  for_each_piece(shape.product() / width, ir::divide_up(keys_per_task, height * width) * height,
                 [&](std::int64_t first, std::int64_t last) {
                   for (; first < last; first += height) {
                     order_rows(keys + first * width, width, std::span(positions + first, height));
                   }
                 });
}

template <class Key>
constexpr ir::Routine ordering{"sort rows", order_each<Key>};

}  // namespace

Tensor argsort_rows(Tensor keys) {
  const DType dtype = keys.dtype();
  const Shape shape = keys.shape();
  const ir::Routine& routine = dtype == int16   ? ordering<std::int16_t>
                               : dtype == int32 ? ordering<std::int32_t>
                                                : ordering<std::int64_t>;
  return call(routine, int64, shape, 1, {ascontiguousarray(std::move(keys))});
}

}  // namespace frit::engine
