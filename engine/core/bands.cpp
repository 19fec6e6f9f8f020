#include "engine/core/bands.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <ranges>

namespace frit::engine {

using ir::Span;
using ir::StepRange;

std::uint64_t Window::move_to(Span bytes) {
  if (bytes.low < first_ || bytes.high >= first_ + buffer_.size()) {
    const std::int64_t first = bytes.low / ir::cache_line_bytes * ir::cache_line_bytes;
    const std::int64_t least = bytes.high + 1 - first;
    runtime::Buffer larger = larger_for(least);
    const Span kept{std::max(held_.low, bytes.low), std::min(held_.high, bytes.high)};
    if (kept.size() > 0) {
      std::memmove((larger.size() > 0 ? larger : buffer_).data() + (kept.low - first),
                   buffer_.data() + (kept.low - first_), kept.size());
    }
    if (larger.size() > 0) {
      buffer_ = std::move(larger);
    }
    first_ = first;
  }
  held_ = bytes;
  return std::bit_cast<std::uint64_t>(buffer_.data()) - first_;
}

runtime::Buffer Window::larger_for(std::int64_t least) const {
  try {
    return buffer_.size() < least * 2 ? runtime::Buffer(least * 3) : runtime::Buffer();
  } catch (const std::bad_alloc&) {
    if (buffer_.size() < least) {
      throw;
    }
    return {};
  }
}

void Bands::reset(const ir::Program& program, const std::uint64_t* frame) {
  stop();
  frame_.assign(frame, frame + program.frame_size);
  std::fill_n(frame_.begin(), ir::report_words, 0);
  filled_.assign(program.launches.size(), {});
  fresh_.resize(program.launches.size());
  needed_.resize(program.temporaries.size());
  windows_.resize(program.temporaries.size());
  std::ranges::for_each(windows_, &Window::forget);
}

void Bands::start(const ir::Program& program, int launch, const std::uint64_t* frame) {
  if (launch_ != launch) {
    reset(program, frame);
    launch_ = launch;
  }
}

void Bands::reserve(const ir::Program& program, int launch, const std::uint64_t* frame) {
  if (launch_ == launch) {
    return;
  }
  const ir::Launch& fed = program.launches[launch];
  const std::int64_t last = std::max<std::int64_t>(fed.division.steps - fed.band, 0);
  for (const std::int64_t begin : {std::int64_t{0}, last / 2, last}) {
    reset(program, frame);
    advance(program, fed, {begin, std::min(begin + fed.band, fed.division.steps)});
  }
  start(program, launch, frame);
}

void Bands::advance(const ir::Program& program, const ir::Launch& launch, StepRange steps) {
  std::ranges::fill(needed_, std::nullopt);
  need(program, launch, false, steps);
  for (const int position : std::views::reverse(launch.feeders)) {
    const ir::Launch& feeder = program.launches[position];
    StepRange wanted = steps_wanted(program, feeder);
    StepRange& filled = filled_[position];
    const bool follows = filled.begin <= wanted.begin && wanted.begin <= filled.end;
    StepRange& fresh = fresh_[position] = {follows ? filled.end : wanted.begin};
    fresh.end = fresh.begin;
    if (!wanted.is_empty() && fresh.begin < wanted.end) {
      fresh.end =
          std::min(fresh.begin + ir::round_up(wanted.end - fresh.begin, feeder.division.grain),
                   feeder.division.steps);
    }
    filled = wanted.is_empty() ? StepRange{} : StepRange{wanted.begin, fresh.end};
    need(program, feeder, false, fresh);
  }
  for (const int position : launch.feeders) {
    need(program, program.launches[position], true, filled_[position]);
  }
  for (std::size_t number = 0; number < needed_.size(); ++number) {
    if (const std::optional<Span>& elements = needed_[number]) {
      const ir::Temporary& temporary = program.temporaries[number];
      const int size = itemsize(temporary.dtype);
      frame_[temporary.slot] =
          windows_[number].move_to({elements->low * size, (elements->high + 1) * size - 1});
    }
  }
}

std::int64_t Bands::bytes() const {
  std::int64_t total = 0;
  for (const Window& window : windows_) {
    total += window.bytes();
  }
  return total;
}

void Bands::need(const ir::Program& program, const ir::Launch& launch, bool stored,
                 StepRange steps) {
  for (const ir::Footprint& print : launch.windows) {
    if (print.is_stored == stored && !steps.is_empty()) {
      std::optional<Span>& needed = needed_[*program.temporary_in(print.slot)];
      const Span more = print.over(steps, launch.division);
      needed = hull(needed.value_or(more), more);
    }
  }
}

StepRange Bands::steps_wanted(const ir::Program& program, const ir::Launch& feeder) const {
  StepRange wanted{feeder.division.steps, 0};
  for (const ir::Footprint& print : feeder.windows) {
    const std::optional<Span>& needed = needed_[*program.temporary_in(print.slot)];
    const StepRange steps =
        print.is_stored && needed ? print.touching(*needed, feeder.division) : StepRange{};
    if (!steps.is_empty()) {
      wanted = {std::min(wanted.begin, steps.begin), std::max(wanted.end, steps.end)};
    }
  }
  return wanted;
}

}  // namespace frit::engine
