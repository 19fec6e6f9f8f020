#include "engine/core/rehearsal.hpp"

#include <algorithm>
#include <array>
#include <exception>

#include <frit/watch.hpp>

#include "engine/core/capture.hpp"
#include "engine/core/plan_cache.hpp"
#include "engine/core/tracing.hpp"
#include "ir/error.hpp"
#include "runtime/locks.hpp"

// Code is never made more general than a call would make it, since that could change the order of a
// sum. Instead the very variants that calls will ask for are found, by lowering at many extents.
namespace frit::engine {
namespace {

// Up to twice the longest extent that code has as a constant, each may differ from the next.
constexpr std::int64_t each_extent_up_to = 130;
constexpr std::int64_t rungs_per_doubling = 8;
constexpr std::int64_t largest_extent = std::int64_t{1} << 48;

/// Round extents and their neighbours, which leave remainders, at even ratios. Those that the forms
/// have are among them, since equal extents can share a loop.
std::set<std::int64_t> ladder(const std::vector<Form>& forms, std::int64_t most) {
  std::set<std::int64_t> extents{most};
  for (std::int64_t extent = 1; extent <= each_extent_up_to; ++extent) {
    extents.insert(extent);
  }
  const auto add_around = [&](std::int64_t extent) {
    extents.insert({extent - 1, extent, extent + 1});
  };
  for (std::int64_t power = 128; power <= most; power *= 2) {
    for (std::int64_t rung = 0; rung < rungs_per_doubling; ++rung) {
      add_around(power + rung * power / rungs_per_doubling);
    }
  }
  for (const Form& form : forms) {
    for (const std::int64_t extent : form.shape) {
      add_around(std::clamp<std::int64_t>(extent, 1, most));
    }
  }
  std::erase_if(extents, [&](std::int64_t extent) { return extent < 1 || extent > most; });
  return extents;
}

class VariantSearch {
public:
  VariantSearch(const std::vector<Form>& forms, const PreparedCode::Planner& plan)
      : forms_(forms), plan_(plan) {}

  /// The code for one extent; none if the function refuses it, as a stencil does the shortest.
  std::set<Pin> code_at(std::int64_t extent) {
    Watch::check();
    Rehearsal rehearsal;
    try {
      std::vector<Tensor> arguments;
      for (Form form : forms_) {
        std::ranges::replace(form.shape, varying, extent);
        arguments.push_back(placeholder(form));
      }
      plan_(arguments);
      has_succeeded_ = true;
    } catch (const Error&) {
      last_error_ = std::current_exception();
    }
    found_.insert(rehearsal.pins.begin(), rehearsal.pins.end());
    return std::move(rehearsal.pins);
  }

  /// Closes in on where one code gives way to another, since a third may hold just between.
  void bisect(std::int64_t low, const std::set<Pin>& at_low, std::int64_t high,
              const std::set<Pin>& at_high) {
    if (high - low < 2 || at_low == at_high) {
      return;
    }
    const std::int64_t middle = low + (high - low) / 2;
    const std::size_t known = found_.size();
    const std::set<Pin> at_middle = code_at(middle);
    // Only new code opens both halves, so code that alternates is not followed everywhere.
    if (found_.size() > known || at_middle == at_high) {
      bisect(low, at_low, middle, at_middle);
    }
    bisect(middle, at_middle, high, at_high);
  }

  /// Throws the function's error if it took no extent at all.
  std::set<Pin> finish() && {
    if (!has_succeeded_) {
      std::rethrow_exception(last_error_);
    }
    return std::move(found_);
  }

private:
  const std::vector<Form>& forms_;
  const PreparedCode::Planner& plan_;
  std::set<Pin> found_;
  bool has_succeeded_ = false;
  std::exception_ptr last_error_;
};

}  // namespace

void plan_without_running(const Tensor& x) {
  Capture capture;
  capture.take(std::array{Handle::cell(x).get()}, Capture::Purpose::look);
  if (!capture.outputs.empty()) {
    plan_for(capture.signature);
  }
}

void PreparedCode::prepare(const std::vector<Form>& forms, std::int64_t most, const Planner& plan) {
  if (most < 1 || most > largest_extent) {
    fail("prepare: the greatest extent must be from 1 to {}, not {}", largest_extent, most);
  }
  const bool varies = std::ranges::any_of(
      forms, [](const Form& form) { return std::ranges::count(form.shape, varying) > 0; });

  VariantSearch search(forms, plan);
  std::int64_t previous = 0;
  std::set<Pin> at_previous;
  for (const std::int64_t extent : ladder(forms, varies ? most : 1)) {
    std::set<Pin> code = search.code_at(extent);
    search.bisect(previous, at_previous, extent, code);
    previous = extent;
    at_previous = std::move(code);
  }
  std::set<Pin> found = std::move(search).finish();
  const std::scoped_lock lock(runtime::mutex_of(runtime::Lock::caches));
  pins_.merge(found);
}

}  // namespace frit::engine
