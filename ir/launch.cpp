#include "ir/launch.hpp"

#include <algorithm>
#include <cstdlib>
#include <map>
#include <numeric>

#include "ir/prefetch.hpp"

namespace frit::ir {
namespace {

// Work is counted in instructions, of which this many bytes of memory traffic take as long as one.
constexpr double bytes_per_instruction = 8;
constexpr double least_task_work = 16'000;
constexpr double least_prefetched_bytes = 1 << 20;  // less is likely in a core's own cache
constexpr double most_tasks = 128;
constexpr std::int64_t enough_steps = 16;  // to share a loop out evenly

constexpr std::int64_t widest_neighbourhood = 8;  // of the constant offsets from one stream

bool stores_in(const Schedule& schedule, const Step& step) {
  return step.kind == Step::Kind::store ||
         (step.kind == Step::Kind::loop &&
          std::ranges::any_of(schedule.loops[step.target].body,
                              [&](const Step& inner) { return stores_in(schedule, inner); }));
}

class LaunchMaker {
public:
  LaunchMaker(const Dataflow& flow, Schedule schedule, Specialization specialization,
              const Machine& machine)
      : flow_(flow),
        schedule_(std::move(schedule)),
        specialization_(specialization),
        machine_(machine),
        is_loaded_(flow.locations.size()),
        is_stored_(flow.locations.size()) {
    for (const Expression& expression : flow.expressions) {
      if (expression.kind == Expression::Kind::load ||
          expression.kind == Expression::Kind::gather) {
        is_loaded_[expression.source] = true;
      }
    }
    for (const Store& store : flow.stores) {
      is_stored_[store.location] = true;
    }
    for (const Loop& loop : schedule_.loops) {
      is_vector_[loop.variable] = is_vector_[loop.variable] || loop.paces[0].lanes > 1;
    }
  }

  Launch make(const Estimate& estimate) {
    const double bytes = bytes_touched();
    share_out(std::max(estimate.instructions, bytes / bytes_per_instruction), estimate.repeated);
    nest_.bypasses_cache = argument(bytes > static_cast<double>(machine_.cache_bytes) ? 1 : 0);
    for (VariableId id = 0; id < flow_.variables.size(); ++id) {
      const Variable& variable = flow_.variables[id];
      nest_.extents.push_back(quantity(variable.extent, is_constant(id)));
    }
    for (const ScratchRow& row : schedule_.scratch_rows) {
      nest_.scratch_rows.emplace_back(argument(launch_.scratch_bytes), row.block);
      std::int64_t steps = row.block ? 0 : flow_.variables[row.variable].extent;
      for (const Loop& loop : schedule_.loops) {
        steps = loop.variable == row.block ? std::max(steps, loop.block) : steps;
      }
      launch_.scratch_bytes += round_up(
          steps * row.width * itemsize(flow_.expressions[row.expression].dtype), cache_line_bytes);
    }
    make_streams();
    choose_streaming_stores();
    if (specialization_.constant > 1) {
      for (const auto& [loop, location, bytes_ahead] : plan_prefetches(flow_, schedule_)) {
        schedule_.loops[loop].prefetches.emplace_back(
            location, argument(bytes > least_prefetched_bytes ? bytes_ahead : 0));
      }
    }
    nest_.expressions = flow_.expressions;
    nest_.folds = flow_.folds;
    nest_.loops = std::move(schedule_.loops);
    nest_.body = std::move(schedule_.body);
    launch_.nest = std::move(nest_);
    return std::move(launch_);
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

  double bytes_touched() const {
    std::map<int, double> by_slot;
    for (std::size_t id = 0; id < flow_.locations.size(); ++id) {
      const Location& location = flow_.locations[id];
      if (is_loaded_[id] || is_stored_[id]) {
        const Span span = location.element.span(flow_.variables);
        const double elements =
            std::min(static_cast<double>(span.high - span.low + 1),
                     flow_.variables.trips(location.element.variables()) * cache_line_bytes);
        by_slot[location.slot] =
            std::max(by_slot[location.slot], elements * itemsize(location.dtype));
      }
    }
    return std::accumulate(by_slot.begin(), by_slot.end(), 0.0,
                           [](double total, const auto& entry) { return total + entry.second; });
  }

  /// The loop that tasks divide: the outermost that stores, or one inside it if that is short.
  Loop* divided_loop() {
    const auto stores = [&](const Step& step) { return stores_in(schedule_, step); };
    const auto is_loop = [](const Step& step) { return step.kind == Step::Kind::loop; };
    const auto extent = [&](const Loop* loop) { return flow_.variables[loop->variable].extent; };

    const auto outermost = std::ranges::find_if(schedule_.body, stores);
    if (outermost == schedule_.body.end() || !is_loop(*outermost)) {
      return nullptr;
    }
    Loop* best = &schedule_.loops[outermost->target];
    if (flow_.chunk != 0) {
      return best;
    }
    // An earlier pass over the same elements must see them all before any is stored.
    if (!best->scans.empty() || std::ranges::count_if(schedule_.loops, [&](const Loop& loop) {
                                  return loop.variable == best->variable;
                                }) > 1) {
      return nullptr;
    }
    for (Loop* loop = best; extent(best) < enough_steps * best->paces[0].elements();) {
      if (std::ranges::count_if(loop->body,
                                [&](auto step) { return is_loop(step) || stores(step); }) != 1 ||
          !is_loop(loop->body.back())) {
        break;
      }
      loop = &schedule_.loops[loop->body.back().target];
      if (!loop->folds.empty() || !loop->scans.empty() || is_constant(loop->variable)) {
        break;
      }
      best = extent(loop) / loop->paces[0].elements() > extent(best) / best->paces[0].elements() &&
                     extent(loop) >= enough_steps * enough_steps
                 ? loop
                 : best;
    }
    return best;
  }

  void share_out(double work, double repeated) {
    Loop* loop = divided_loop();
    if (loop == nullptr) {
      return;
    }
    loop->is_chunked = true;
    const std::int64_t extent = flow_.variables[loop->variable].extent;
    std::int64_t chunk = flow_.chunk;
    if (chunk == 0) {
      const double tasks =
          std::clamp(work / std::max(least_task_work, 16 * repeated), 1.0, most_tasks);
      const int width = loop->paces[0].elements();
      chunk = round_up(divide_up(extent, static_cast<std::int64_t>(tasks)),
                       width > 1 ? std::lcm<std::int64_t>(width, cache_line_bytes) : 1);
    }
    nest_.chunk = argument(chunk);
    launch_.tasks = divide_up(extent, chunk);
    launch_.is_worth_threads = launch_.tasks > 1 && work >= 2 * least_task_work;
  }

  /// How far past its stream an address may lie and still be a constant in the code: within one
  /// step of an interleaved vector, or among a stencil's neighbours.
  std::int64_t reach(const Location& location) const {
    for (const Affine::Term& term : location.element.terms) {
      if (is_vector_[term.variable] && term.coefficient > 1 && is_constant_stride(term)) {
        return term.coefficient;
      }
    }
    return specialization_.constant > 1 ? std::max(widest_neighbourhood, specialization_.unrolled)
                                        : 1;
  }

  bool is_constant_stride(const Affine::Term& term) const {
    return std::abs(term.coefficient) == 1 ||
           (is_vector_[term.variable] && term.coefficient > 0 &&
            term.coefficient <= std::min(widest_shuffled_stride, specialization_.constant));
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
    for (auto& [key, entry] : bases) {
      if (family == nullptr || *family != key.first ||
          key.second - base >= reach(flow_.locations[entry])) {
        family = &key.first;
        base = key.second;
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
  void choose_streaming_stores() {
    for (Loop& loop : schedule_.loops) {
      for (const Step& step : loop.body) {
        if (step.kind != Step::Kind::store || loop.paces[0].lanes == 1 ||
            is_constant(loop.variable) || is_loaded_[step.target]) {
          continue;
        }
        Stream& stream = nest_.streams[nest_.addresses[step.target].stream];
        const Location& location = flow_.locations[step.target];
        stream.may_bypass_cache =
            location.element.coefficient(loop.variable) == stream.span &&
            loop.paces[0].elements() * stream.span * itemsize(stream.dtype) >= 32;
        if (stream.may_bypass_cache && stream.span == 1 && loop.folds.empty() &&
            loop.scans.empty() && !loop.aligned_address) {
          loop.aligned_address = step.target;
        }
      }
    }
  }

  const Dataflow& flow_;
  Schedule schedule_;
  Specialization specialization_;
  const Machine& machine_;
  std::vector<bool> is_loaded_;  // by location
  std::vector<bool> is_stored_;
  VariableSet is_vector_;
  std::map<Affine::Term, Quantity> strides_;
  Nest nest_;
  Launch launch_;
};

}  // namespace

Launch make_launch(const Dataflow& flow, Schedule schedule, const Estimate& estimate,
                   Specialization specialization, const Machine& machine) {
  return LaunchMaker(flow, std::move(schedule), specialization, machine).make(estimate);
}

}  // namespace frit::ir
