#include <algorithm>
#include <condition_variable>
#include <mutex>

#include <frit/parallel.hpp>

#include "engine/core/shape.hpp"
#include "ir/error.hpp"
#include "ir/float_mode.hpp"
#include "runtime/thread_pool.hpp"

namespace frit {
namespace {

// Enough to even out uneven work, and few enough that claiming them all takes microseconds.
constexpr std::int64_t most_blocks = 512;

class TaskQueue final : public TaskScope {
public:
  void spawn(std::function<void()> task) override {
    if (!task) {
      fail("spawn: the task is empty");
    }
    const std::scoped_lock lock(mutex_);
    waiting_.push_back(std::move(task));
    changed_.notify_one();
  }

  /// Runs tasks until none is left. A thread sleeps only while another runs a task, which may spawn
  /// more, so one thread alone always finishes.
  void drain() {
    while (std::function<void()> task = take()) {
      try {
        std::exchange(task, nullptr)();
      } catch (...) {
        finish(true);
        throw;
      }
      finish(false);
    }
  }

private:
  /// The newest, so that a recursion holds few tasks at a time. Empty when the scope is over.
  std::function<void()> take() {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return is_over() || !waiting_.empty(); });
    if (is_over()) {
      return nullptr;
    }
    std::function<void()> task = std::move(waiting_.back());
    waiting_.pop_back();
    ++running_;
    return task;
  }

  void finish(bool failed) {
    const std::scoped_lock lock(mutex_);
    --running_;
    has_failed_ = has_failed_ || failed;
    if (is_over()) {
      changed_.notify_all();
    }
  }

  bool is_over() const { return has_failed_ || (waiting_.empty() && running_ == 0); }

  std::mutex mutex_;
  std::condition_variable changed_;
  std::vector<std::function<void()>> waiting_;
  int running_ = 0;
  bool has_failed_ = false;
};

}  // namespace

void task_scope(const std::function<void(TaskScope&)>& body) {
  const ir::StandardFloats standard;
  TaskQueue queue;
  body(queue);
  runtime::parallel_for(runtime::thread_count(), [&](std::int64_t /*thread*/) { queue.drain(); });
}

namespace engine {

Blocks::Blocks(const Interval& whole) : whole_(whole) {
  if (whole.grain < 1) {
    fail("the grain of an interval must be at least 1, not {}", whole.grain);
  }
  if (whole.end <= whole.begin) {
    return;
  }
  std::int64_t size = 0;
  if (__builtin_sub_overflow(whole.end, whole.begin, &size)) {
    fail("the interval from {} to {} has too many indices", whole.begin, whole.end);
  }
  count_ = std::clamp<std::int64_t>(size / whole.grain, 1, most_blocks);
}

void Blocks::run(const std::function<void(std::int64_t, std::int64_t, std::int64_t)>& body) const {
  const ir::StandardFloats standard;
  const auto begin_of = [&](std::int64_t block) {
    const std::int64_t size = whole_.end - whole_.begin;
    return whole_.begin + size / count_ * block + std::min(block, size % count_);
  };
  runtime::parallel_for(
      count_, [&](std::int64_t block) { body(block, begin_of(block), begin_of(block + 1)); });
}

LaneLayout::LaneLayout(const Tensor& x, int axis) {
  axis = checked_axis("for_each_lane", axis, x.ndim());
  size = x.shape()[axis];
  stride = x.strides()[axis];
  for (int other = 0; other < x.ndim(); ++other) {
    if (other != axis) {
      other_extents.push_back(x.shape()[other]);
      other_strides.push_back(size > 0 ? x.strides()[other] : 0);
    }
  }
}

std::int64_t LaneLayout::offset_of(std::int64_t lane) const {
  std::int64_t offset = 0;
  for (int axis = other_extents.size() - 1; axis >= 0; --axis) {
    offset += lane % other_extents[axis] * other_strides[axis];
    lane /= other_extents[axis];
  }
  return offset;
}

}  // namespace engine
}  // namespace frit
