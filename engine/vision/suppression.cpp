#include <algorithm>
#include <span>

#include <frit/creation.hpp>
#include <frit/order.hpp>
#include <frit/vision.hpp>
#include <frit/watch.hpp>

#include "ir/error.hpp"
#include "ir/float_mode.hpp"
#include "runtime/counted.hpp"

namespace frit {
namespace {

struct Box {
  double top;
  double left;
  double bottom;
  double right;

  double area() const { return (bottom - top) * (right - left); }
};

double intersection_over_union(const Box& a, const Box& b) {
  const Box shared{std::max(a.top, b.top), std::max(a.left, b.left), std::min(a.bottom, b.bottom),
                   std::min(a.right, b.right)};
  if (std::min(shared.bottom - shared.top, shared.right - shared.left) <= 0) {
    return 0;
  }
  return shared.area() / (a.area() + b.area() - shared.area());
}

}  // namespace

Tensor non_max_suppression(Tensor boxes, Tensor scores, double iou_threshold,
                           std::optional<std::int64_t> max_count) {
  const ir::StandardFloats standard;
  if (scores.ndim() != 1 || boxes.shape() != Shape{scores.size(), 4}) {
    fail("non_max_suppression needs boxes of shape (n, 4) and scores of shape (n,), not {} and {}",
         to_string(boxes.shape()), to_string(scores.shape()));
  }
  if (!(iou_threshold >= 0 && iou_threshold <= 1) || max_count.value_or(0) < 0) {
    fail("non_max_suppression needs an iou_threshold in [0, 1] and a max_count of at least 0");
  }
  const Tensor rows = ascontiguousarray(asarray(std::move(boxes), float64));
  const Tensor order = argsort(std::move(scores), 0, {.descending = true});
  const auto* corners = rows.data<const double>();
  runtime::CountedVector<Box> kept;
  runtime::CountedVector<std::int64_t> positions;
  for (const std::int64_t position : std::span(order.data<const std::int64_t>(), order.size())) {
    if (std::ssize(kept) == max_count) {
      break;
    }
    Watch::check();
    const double* row = &corners[4 * position];
    const Box box{row[0], row[1], row[2], row[3]};
    if (std::ranges::none_of(kept, [&](const Box& better) {
          return intersection_over_union(box, better) > iou_threshold;
        })) {
      kept.push_back(box);
      positions.push_back(position);
    }
  }
  return array(positions);
}

}  // namespace frit
