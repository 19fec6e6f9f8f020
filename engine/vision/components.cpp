#include <algorithm>
#include <limits>

#include <frit/creation.hpp>
#include <frit/vision.hpp>

#include "engine/core/build.hpp"
#include "engine/core/tasks.hpp"
#include "ir/error.hpp"
#include "runtime/checkpoints.hpp"
#include "runtime/counted.hpp"

namespace frit {
namespace {

using namespace engine;

/// Set pixels side by side in one row.
struct Run {
  std::int32_t left;
  std::int32_t right;  ///< one past the last
  /// An earlier run of the same region, or itself if it is the first. In the end, the label.
  std::int32_t link;
};

/// The runs of an image, joined into regions by union-find.
class Regions {
public:
  /// `reach` is 1 if pixels touch at their corners, and otherwise 0.
  Regions(const Tensor& mask, int reach) : height_(mask.shape(0)), width_(mask.shape(1)) {
    const bool* pixels = mask.data<const bool>();
    runtime::CountedVector<std::int32_t> edges(width_ + 1);
    for (std::int64_t y = 0; y < height_; ++y) {
      add_row({pixels + y * width_, pixels + (y + 1) * width_}, edges);
      if (y > 0) {
        join(row(y - 1), row(y), reach);
      }
      checkpoints_.after(width_);
    }
    // Links lead backwards, so the run that one leads to has its label by then.
    for (std::int32_t run = 0; run < std::ssize(runs_); ++run) {
      std::int32_t& link = runs_[run].link;
      link = link == run ? ++count_ : runs_[link].link;
      checkpoints_.after();
    }
  }

  Components describe() {
    const Components found{empty({height_, width_}, int32), count_, empty(count_, int64),
                           empty({count_, 4}, int64)};
    paint(found.labels.data<std::int32_t>());
    measure(found.areas.data<std::int64_t>(), found.boxes.data<std::int64_t>());
    return found;
  }

private:
  std::span<Run> row(std::int64_t y) {
    return {runs_.data() + row_starts_[y], runs_.data() + row_starts_[y + 1]};
  }

  void add_row(std::span<const bool> pixels, std::span<std::int32_t> edges) {
    // Without a branch, which noise would mispredict.
    std::size_t count = 0;
    bool previous = false;
    for (std::int32_t x = 0; x < std::ssize(pixels); ++x) {
      edges[count] = x;
      count += pixels[x] != previous;
      previous = pixels[x];
    }
    edges[count] = width_;
    for (std::size_t edge = 0; edge < count; edge += 2) {
      runs_.push_back({edges[edge], edges[edge + 1], static_cast<std::int32_t>(runs_.size())});
    }
    row_starts_.push_back(runs_.size());
  }

  std::int32_t root_of(std::int32_t run) {
    while (runs_[run].link != run) {
      run = runs_[run].link = runs_[runs_[run].link].link;
    }
    return run;
  }

  void join(std::span<const Run> above, std::span<const Run> below, int reach) {
    for (auto upper = above.begin(), lower = below.begin();
         upper != above.end() && lower != below.end();) {
      if (upper->left - reach < lower->right && lower->left - reach < upper->right) {
        const auto [earlier, later] = std::minmax({root_of(upper->link), root_of(lower->link)});
        runs_[later].link = earlier;
      }
      const bool is_upper_done = upper->right < lower->right;
      upper += is_upper_done;
      lower += !is_upper_done;
    }
  }

  void paint(std::int32_t* labels) {
    constexpr std::int64_t pixels_per_task = 1 << 16;
    for_each_piece(height_, ir::divide_up(pixels_per_task, width_),
                   [&](std::int64_t top, std::int64_t bottom) {
                     for (std::int64_t y = top; y < bottom; ++y) {
                       std::int32_t* pixels = labels + y * width_;
                       std::fill_n(pixels, width_, 0);
                       for (const Run run : row(y)) {
                         std::fill(pixels + run.left, pixels + run.right, run.link);
                       }
                     }
                   });
  }

  void measure(std::int64_t* areas, std::int64_t* boxes) {
    std::fill_n(areas, count_, 0);
    for (std::int64_t y = 0; y < height_; ++y) {
      for (const Run run : row(y)) {
        const std::int64_t region = run.link - 1;
        std::int64_t* box = boxes + 4 * region;
        const bool is_first = areas[region] == 0;
        box[0] = is_first ? y : box[0];
        box[1] = is_first ? run.left : std::min<std::int64_t>(box[1], run.left);
        box[2] = y + 1;
        box[3] = is_first ? run.right : std::max<std::int64_t>(box[3], run.right);
        areas[region] += run.right - run.left;
      }
      checkpoints_.after(width_);
    }
  }

  std::int64_t height_;
  std::int64_t width_;
  runtime::CountedVector<Run> runs_;
  runtime::CountedVector<std::size_t> row_starts_{0};
  std::int32_t count_ = 0;
  runtime::Checkpoints checkpoints_;
};

}  // namespace

Components connected_components(Tensor image, int connectivity) {
  if (connectivity != 4 && connectivity != 8) {
    fail("connected_components: the connectivity is 4 or 8, not {}", connectivity);
  }
  if (image.ndim() != 2 || image.size() > std::numeric_limits<std::int32_t>::max()) {
    fail("connected_components needs a 2-d image of fewer than 2**31 pixels, and the shape is {}",
         to_string(image.shape()));
  }
  if (image.size() == 0) {
    return {empty(image.shape(), int32), 0, empty(0, int64), empty({0, 4}, int64)};
  }
  return Regions(ascontiguousarray(with_dtype(std::move(image), bool_)), connectivity == 8 ? 1 : 0)
      .describe();
}

}  // namespace frit
