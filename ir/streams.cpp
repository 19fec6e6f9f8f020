#include "ir/streams.hpp"

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <limits>
#include <map>
#include <numeric>

#include "ir/prefetch.hpp"

namespace frit::ir {
namespace {

// In columns: the least that a task takes, and the most that scratch is found for.
constexpr std::int64_t narrowest_segment = 128;
constexpr std::int64_t widest_segment = 1 << 14;
constexpr std::int64_t widest_neighbourhood = 8;  // of the constant offsets from one stream

class NestMaker {
public:
  NestMaker(Stage& stage, const Program& program, Specialization specialization, Launch& launch)
      : flow_(stage.flow),
        schedule_(stage.schedule),
        program_(program),
        specialization_(specialization),
        is_loaded_(flow_.locations.size()),
        is_stored_(flow_.locations.size()),
        launch_(launch),
        nest_(launch.nest) {
    for (const Expression& expression : flow_.expressions) {
      if (expression.kind == Expression::Kind::load ||
          expression.kind == Expression::Kind::gather) {
        is_loaded_[expression.source] = true;
      }
    }
    for (const Store& store : flow_.stores) {
      is_stored_[store.location] = true;
    }
    for (const Loop& loop : schedule_.loops) {
      is_vector_[loop.variable] = is_vector_[loop.variable] || loop.is_vector();
    }
  }

  void make(double bytes, const Machine& machine) {
    if (launch_.division.loop) {
      schedule_.loops[*launch_.division.loop].is_divided = true;
    }
    if (launch_.has_long_tasks) {
      nest_.stop_test = argument(0);  // for the engine to fill in
    }
    if (launch_.division.layer_loop) {
      schedule_.loops[*launch_.division.layer_loop].is_layer = true;
    }
    nest_.bypasses_cache = argument(bytes > static_cast<double>(machine.cache_bytes) ? 1 : 0);
    for (VariableId id = 0; id < flow_.variables.size(); ++id) {
      const Variable& variable = flow_.variables[id];
      nest_.extents.push_back(quantity(variable.extent, is_constant(id)));
    }
    for (const ScratchRow& row : schedule_.scratch_rows) {
      nest_.scratch_rows.emplace_back(argument(launch_.scratch_bytes), row.block);
      const std::int64_t extent = flow_.variables[row.variable].extent;
      std::int64_t steps = row.block ? 0 : extent;
      for (const Loop& loop : schedule_.loops) {
        steps = loop.variable == row.block ? std::max(steps, loop.block) : steps;
      }
      steps = row.is_for_each_lane ? extent : steps;
      launch_.scratch_bytes += round_up(
          steps * row.width * itemsize(flow_.expressions[row.expression].dtype), cache_line_bytes);
    }
    make_streams();
    choose_streaming_stores(schedule_.body, nullptr);
    if (specialization_.is_large()) {
      const bool is_from_memory = bytes > static_cast<double>(machine.cache_bytes) / 2;
      add_prefetches(is_from_memory, bytes > static_cast<double>(machine.core_cache_bytes));
      for (Loop& loop : schedule_.loops) {
        add_segments(loop, is_from_memory);
      }
    }
    nest_.chunk = argument(launch_.chunk);
    nest_.expressions = flow_.expressions;
    nest_.folds = flow_.folds;
    nest_.loops = std::move(schedule_.loops);
    nest_.body = std::move(schedule_.body);
  }

private:
  Quantity argument(std::int64_t value) {
    launch_.arguments.push_back(value);
    return {std::ssize(launch_.arguments) - 1, true};
  }

  Quantity quantity(std::int64_t value, bool is_constant) {
    return is_constant ? Quantity{value} : argument(value);
  }

  bool is_constant(VariableId id) const {
    Variable variable = flow_.variables[id];
    if (variable.role == Variable::Role::blocks) {
      variable.role = Variable::Role::elements;
    }
    return specialization_.is_constant(variable);
  }

  /// From the last level of cache, prefetching pays only where it overlaps a pass over the same
  /// row.
  void add_prefetches(bool is_from_memory, bool is_past_core) {
    const std::vector<Prefetch> prefetches = plan_prefetches(flow_, schedule_, is_from_memory);
    const bool pays =
        is_from_memory || (is_past_core && std::ranges::any_of(prefetches, &Prefetch::is_reread));
    for (const Prefetch& prefetch : prefetches) {
      if (!is_in_window(prefetch.location)) {
        schedule_.loops[prefetch.loop].prefetches.emplace_back(
            prefetch.location, argument(pays ? prefetch.bytes_ahead : 0));
      }
    }
  }

  void add_segments(Loop& columns, bool are_needed) {
    const std::int64_t extent = flow_.variables[columns.variable].extent;
    const auto step = std::ranges::find(columns.body, Step::Kind::loop, &Step::kind);
    if (columns.paces[0].lanes == 1 || !columns.folds.empty() || !columns.scans.empty() ||
        extent > widest_segment ||
        std::ranges::count(columns.body, Step::Kind::loop, &Step::kind) != 1) {
      return;
    }
    const Loop& rows = schedule_.loops[step->target];
    // What follows the rows runs after each segment, which must change nothing but its own result.
    const bool can_repeat = std::ranges::none_of(columns.body, [&](const Step& each) {
      return each.kind == Step::Kind::store
                 ? is_loaded_[each.target]
                 : each.kind == Step::Kind::compute &&
                       flow_.expressions[each.expression].fault != Fault::none;
    });
    if (rows.scans.empty() || rows.within ||
        flow_.variables[rows.variable].extent <= longest_strip || !can_repeat) {
      return;
    }
    if (are_needed && columns.is_divided) {
      launch_.set_chunk(
          round_up(launch_.chunk, std::lcm(narrowest_segment, launch_.division.grain)));
    }
    columns.segments = {
        rows.variable,
        argument(are_needed ? strip_rows_ahead : flow_.variables[rows.variable].extent),
        argument(launch_.scratch_bytes)};
    for (const std::vector<int>* ids : {&rows.folds, &rows.scans}) {
      for (const int fold : *ids) {
        launch_.scratch_bytes += round_up(std::ssize(flow_.folds[fold].monoid->start) * extent *
                                              std::int64_t{sizeof(std::int64_t)},
                                          cache_line_bytes);
      }
    }
  }

  bool is_in_window(int location) const {
    return program_.is_window(flow_.locations[location].slot);
  }

  /// How far past its stream an address may lie and still be a constant in the code: within one
  /// step of an interleaved vector, in one row of a tile, or among a stencil's neighbours.
  std::int64_t reach(const Location& location) const {
    if (!specialization_.is_large()) {
      return 1;
    }
    constexpr std::int64_t unlimited = std::numeric_limits<std::int64_t>::max();
    std::int64_t least = unlimited;
    for (const Affine::Term& term : location.element.terms) {
      if (is_vector_[term.variable] && std::abs(term.coefficient) > 1) {
        least = std::min(least, std::abs(term.coefficient));
      }
    }
    if (least == unlimited) {
      return std::max(widest_neighbourhood, specialization_.unrolled);
    }
    if (least <= widest_shuffled_stride) {
      return least;
    }
    // The rows of a tile have to fill vectors evenly.
    std::int64_t row = 1;
    for (const Location& other : flow_.locations) {
      if (other.slot == location.slot && other.element.terms == location.element.terms) {
        const std::int64_t distance = other.element.offset - location.element.offset;
        row = distance < widest_shuffled_stride ? std::max(row, distance + 1) : row;
      }
    }
    return static_cast<std::int64_t>(std::bit_floor(static_cast<std::uint64_t>(row)));
  }

  bool is_constant_stride(const Affine::Term& term) const {
    return std::abs(term.coefficient) <=
           (is_vector_[term.variable] ? std::min(widest_shuffled_stride, specialization_.constant)
                                      : 1);
  }

  void make_streams() {
    // Streams are numbered as they are first used, not by their offsets, which code does not depend
    // on.
    using Family = std::tuple<int, DType, std::vector<Affine::Term>, bool>;
    const auto family_of = [&](std::size_t id) {
      const Location& location = flow_.locations[id];
      return Family{location.slot, location.dtype, location.element.terms, is_stored_[id]};
    };
    std::map<std::pair<Family, std::int64_t>, std::int64_t> bases;
    for (std::size_t id = 0; id < flow_.locations.size(); ++id) {
      bases[{family_of(id), flow_.locations[id].element.offset}] = static_cast<std::int64_t>(id);
    }
    const Family* family = nullptr;
    std::int64_t base = 0;
    std::int64_t end = 0;
    for (auto& [key, entry] : bases) {
      if (family == nullptr || *family != key.first || key.second >= end) {
        family = &key.first;
        base = key.second;
        end = base + reach(flow_.locations[entry]);
      }
      entry = base;
    }

    std::map<std::pair<Family, std::int64_t>, int> streams;
    for (std::size_t id = 0; id < flow_.locations.size(); ++id) {
      const Location& location = flow_.locations[id];
      base = bases.at({family_of(id), location.element.offset});
      const auto [entry, is_new] =
          streams.try_emplace({family_of(id), base}, std::ssize(nest_.streams));
      if (is_new) {
        add_stream(location, base);
      }
      const Address address{entry->second, location.element.offset - base};
      Stream& stream = nest_.streams[address.stream];
      stream.span = std::max(stream.span, address.delta + 1);
      nest_.addresses.push_back(address);
    }
  }

  void add_stream(const Location& location, std::int64_t base) {
    Stream stream{
        .slot = argument(location.slot), .dtype = location.dtype, .offset = argument(base)};
    for (const Affine::Term& term : location.element.terms) {
      // Streams with one stride share its argument, and so a register.
      auto [entry, is_new] = strides_.try_emplace(term);
      if (is_new) {
        entry->second = quantity(term.coefficient, is_constant_stride(term));
      }
      stream.strides.emplace_back(term.variable, entry->second);
    }
    nest_.streams.push_back(std::move(stream));
  }

  /// Whole lines that are written and not read can go straight to memory, which saves reading them.
  /// `vector` is the innermost loop on vectors around the steps.
  void choose_streaming_stores(const std::vector<Step>& steps, Loop* vector) {
    for (const Step& step : steps) {
      if (step.kind == Step::Kind::loop) {
        Loop& inner = schedule_.loops[step.target];
        choose_streaming_stores(inner.body, inner.is_vector() ? &inner : vector);
      } else if (step.kind == Step::Kind::store && vector != nullptr && !is_loaded_[step.target] &&
                 !is_in_window(step.target)) {
        Stream& stream = nest_.streams[nest_.addresses[step.target].stream];
        stream.may_bypass_cache = fills_lines(step.target, stream, *vector);
        const bool can_align = &steps == &vector->body && !is_constant(vector->variable) &&
                               vector->paces.size() > 1 && vector->folds.empty() &&
                               vector->scans.empty();
        if (stream.may_bypass_cache && can_align && stream.span == 1 && !vector->aligned_address) {
          vector->aligned_address = step.target;
        }
      }
    }
  }

  bool fills_lines(int location, const Stream& stream, const Loop& loop) const {
    const std::int64_t step_bytes = stream.span * itemsize(stream.dtype);
    const std::int64_t extent = flow_.variables[loop.variable].extent;
    // A short row has no room to align itself in, so it must be whole lines.
    return flow_.locations[location].element.coefficient(loop.variable) == stream.span &&
           loop.paces[0].elements() * step_bytes >= cache_line_bytes / 2 &&
           (!is_constant(loop.variable) ||
            (extent * step_bytes % cache_line_bytes == 0 && extent % loop.paces[0].lanes == 0));
  }

  const Dataflow& flow_;
  Schedule& schedule_;
  const Program& program_;
  Specialization specialization_;
  std::vector<bool> is_loaded_;  // by location
  std::vector<bool> is_stored_;
  VariableSet is_vector_;
  std::map<Affine::Term, Quantity> strides_;
  Launch& launch_;
  Nest& nest_;
};

}  // namespace

void make_nest(Stage stage, double bytes, const Program& program, Specialization specialization,
               const Machine& machine, Launch& launch) {
  NestMaker(stage, program, specialization, launch).make(bytes, machine);
}

}  // namespace frit::ir
