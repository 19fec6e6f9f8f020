#include "ir/vectorize.hpp"

#include <algorithm>
#include <bit>
#include <limits>

namespace frit::ir {
namespace {

constexpr int most_rows_together = 16;
// More lanes than a register holds of the widest type must be this much cheaper to be chosen.
constexpr double wider_margin = 0.85;
// Vectors in flight multiply the code, and so the time to compile it. They stop at this size, or in
// large work with math functions, whose steps each wait for the last, at the second.
constexpr int unrolled_size = 320;
constexpr int unrolled_math_size = 1200;
// Up to this size, the outermost loop has registers for twice the usual number.
constexpr int short_math_size = 100;
// They pay only where this much lengthens a function's own chain of steps.
constexpr int least_chain_beside_math = 8;
constexpr int most_parts = 4;

/// What lies inside a loop and varies with it.
struct Contents {
  int size = 0;
  int widest_bytes = 1;
  int narrowest_access_bytes = 8;
  int accumulators = 0;
  bool is_dense = true;  // every access is at unit stride
  bool is_legal = true;
  int costliest_math = 0;
  bool has_inner_loop = false;
  bool has_stride = false;  // other than 1, gathers aside
  bool has_inner_stride = false;
};

class Vectorizer {
public:
  Vectorizer(const Dataflow& flow, Specialization specialization, const Machine& machine,
             Schedule& schedule)
      : flow_(flow),
        specialization_(specialization),
        machine_(machine),
        schedule_(schedule),
        costs_(flow, schedule, specialization, machine, Costs::Extents::nominal) {}

  Estimate run() {
    Estimate estimate;
    for (const Step& step : schedule_.body) {
      if (step.kind == Step::Kind::loop) {
        choose(schedule_.loops[step.target]);
      }
    }
    const Costs real(flow_, schedule_, specialization_, machine_, Costs::Extents::real);
    for (const Step& step : schedule_.body) {
      const double instructions = real.cost(step, {});
      estimate.instructions += instructions;
      if (step.kind != Step::Kind::loop || !schedule_.loops[step.target].folds.empty()) {
        estimate.repeated += instructions;
      }
    }
    estimate.code_size = real.code_size(schedule_.body);
    return estimate;
  }

private:
  static bool is_math(const Expression& expression) {
    return expression.kind == Expression::Kind::operation && is_float(expression.dtype) &&
           cost_of(expression) >= info(Op::exp).cost;
  }

  void survey(const Loop& loop, Vector vector, Contents& contents) const {
    const VariableId variable = vector.variable;
    int accumulators = 0;
    for (const int id : loop.folds) {
      const Fold& fold = flow_.folds[id];
      contents.size += fold.step->cost();
      accumulators += static_cast<int>(fold.monoid->start.size());
    }
    for (const int id : loop.scans) {
      accumulators += static_cast<int>(flow_.folds[id].monoid->start.size());
      contents.is_legal &= loop.variable != variable || !flow_.folds[id].monoid->is_recurrence;
    }
    if (flow_.variables[loop.variable].role != Variable::Role::blocks) {
      contents.accumulators = std::max(contents.accumulators, accumulators);
    }
    for (const Step& step : loop.body) {
      if (step.kind == Step::Kind::loop) {
        const Loop& inner = schedule_.loops[step.target];
        Contents apart;
        survey(inner, vector, vector.keeps_inner_vectors && inner.is_vector() ? apart : contents);
        contents.is_legal &= apart.is_legal;
        contents.has_inner_loop = true;
        continue;
      }
      const Expression& expression = flow_.expressions[step.expression];
      const std::int64_t stride = costs_.lane_stride(step, variable);
      // A scatter keeps its order only if its own loop is the one on vectors.
      contents.is_legal &=
          expression.kind != Expression::Kind::scatter || loop.variable == variable;
      // A partial's accumulators are in memory, and lanes cannot all add to one element.
      contents.is_legal &= step.kind != Step::Kind::store || stride != 0;
      if (stride != 0 || flow_.uses[step.expression][variable]) {
        contents.size += step.kind == Step::Kind::compute ? cost_of(expression) : 1;
        contents.widest_bytes = std::max(contents.widest_bytes, itemsize(expression.dtype));
        if (stride != 0 || step.kind != Step::Kind::compute) {
          contents.narrowest_access_bytes =
              std::min(contents.narrowest_access_bytes, itemsize(expression.dtype));
        }
        contents.is_dense &= stride == 0 || stride == 1;
        if (step.kind == Step::Kind::compute && is_math(expression)) {
          contents.costliest_math = std::max(contents.costliest_math, cost_of(expression));
        }
        if (stride != 0 && stride != 1 &&
            (step.kind != Step::Kind::compute || expression.kind != Expression::Kind::gather)) {
          contents.has_stride = true;
          contents.has_inner_stride |= loop.variable != variable;
        }
      }
    }
  }

  /// Sets the paces of this loop or of those inside it.
  void choose(Loop& loop) {
    for (const Step& step : loop.body) {
      if (step.kind == Step::Kind::loop) {
        choose(schedule_.loops[step.target]);
      }
    }
    const Variable::Role role = flow_.variables[loop.variable].role;
    if (role != Variable::Role::blocks && role != Variable::Role::chunks) {
      choose_own(loop);
    }
    size_block(loop);
  }

  /// A vector that is mostly masked off would still straddle cache lines, and hold up later loads.
  int useful_lanes(const Variable& variable) const {
    return specialization_.is_constant(variable)
               ? static_cast<int>(std::bit_ceil(static_cast<std::uint64_t>(variable.extent)))
               : machine_.vector_bytes;
  }

  void choose_own(Loop& loop) {
    Vector best{loop.variable, 1};
    double least = costs_.cost(loop, {});
    const auto consider = [&](Vector candidate, double margin) {
      const double instructions = costs_.cost(loop, candidate);
      if (instructions < least * margin) {
        least = instructions;
        best = candidate;
      }
    };
    Contents outer;
    if (has_short_rows(loop).value_or(false)) {
      survey(loop, best, outer);
      if (outer.is_legal) {
        consider({loop.variable,
                  std::min(machine_.vector_bytes / outer.widest_bytes, most_rows_together)},
                 wider_margin);
      }
    }
    Contents all;
    survey(loop, {loop.variable, 1, false}, all);
    const int useful = useful_lanes(flow_.variables[loop.variable]);
    const int natural = std::min(machine_.vector_bytes / all.widest_bytes, useful);
    const int most =
        std::min({machine_.vector_bytes / all.narrowest_access_bytes, 4 * natural, useful});
    for (int lanes = natural; all.is_legal && (lanes == natural || lanes <= most); lanes *= 2) {
      consider({loop.variable, lanes, false}, best.keeps_inner_vectors ? 1 : wider_margin);
    }

    if (best.lanes == 1) {
      return;
    }
    if (!best.keeps_inner_vectors) {
      loop.paces = paces(flow_.variables[loop.variable], all, best.lanes);
    } else if (can_mask(outer)) {
      loop.paces = {{best.lanes, 1, true}};
    } else {
      loop.paces = {{best.lanes}, {}};
    }
    arrange_inside(loop, loop.paces[0].elements(), best.keeps_inner_vectors);
  }

  /// Whether the loops on vectors inside this one can each run for several of its steps in turn.
  /// Nothing, if there are none.
  std::optional<bool> has_short_rows(const Loop& outer) const {
    std::optional<bool> all;
    for (const Step& step : outer.body) {
      if (step.kind != Step::Kind::loop) {
        continue;
      }
      const Loop& inner = schedule_.loops[step.target];
      const auto has = [&](Step::Kind kind) {
        return std::ranges::count(inner.body, kind, &Step::kind) > 0;
      };
      std::optional<bool> suits = has_short_rows(inner);
      if (inner.is_vector()) {
        suits = costs_.is_short_row(flow_.variables[inner.variable]) && inner.scans.empty() &&
                !has(Step::Kind::loop);
      } else if (has(Step::Kind::spill) || has(Step::Kind::reload)) {
        suits = false;
      }
      all = suits ? std::optional(*suits && all.value_or(true)) : all;
    }
    return all;
  }

  bool can_mask(const Contents& contents) const {
    return contents.is_dense && machine_.masked_element_bytes > 0 &&
           machine_.masked_element_bytes <= contents.narrowest_access_bytes;
  }

  /// How many registers of each value are worth having in flight, if the code stays small.
  int wanted_parts(const Variable& variable, const Contents& contents) const {
    if (specialization_.is_edge) {
      return 1;
    }
    if (contents.is_dense) {
      const bool has_room = machine_.vector_registers >= 32 && variable.around.none() &&
                            contents.size <= short_math_size &&
                            contents.costliest_math <= info(Op::log1p).cost;
      const bool is_long_chain = contents.costliest_math > 0 &&
                                 contents.size - contents.costliest_math >= least_chain_beside_math;
      return specialization_.is_large() && is_long_chain && has_room ? 2 * most_parts : most_parts;
    }
    if (!specialization_.is_large() || contents.has_inner_stride) {
      return 1;
    }
    // Shuffles take much code, which only an inner loop repays.
    const int with_shuffles = contents.has_inner_loop ? 2 : 1;
    return contents.has_stride ? with_shuffles : most_parts;
  }

  std::vector<Pace> paces(const Variable& variable, const Contents& contents, int lanes) const {
    const int per_value = std::max(1, lanes * contents.widest_bytes / machine_.vector_bytes);
    const bool is_masked = can_mask(contents);
    const int most_size = specialization_.is_large() && contents.costliest_math > 0
                              ? unrolled_math_size
                              : unrolled_size;
    int parts = std::max(1, wanted_parts(variable, contents) / per_value);
    while (parts > 1 &&
           (parts * per_value * contents.size > most_size ||
            parts * per_value * contents.accumulators > machine_.vector_registers * 5 / 8)) {
      parts /= 2;
    }
    const Pace last = is_masked ? Pace{lanes, 1, true} : Pace{};

    if (!specialization_.is_constant(variable)) {
      if (parts > 1 && !is_masked) {
        return {{lanes, parts}, {lanes}, last};
      }
      return {{lanes, parts}, last};
    }
    const auto vectors = static_cast<int>(divide_up(variable.extent, lanes));
    if (is_masked && vectors <= parts) {
      return {{lanes, vectors, variable.extent % lanes != 0}};
    }
    std::vector<Pace> result;
    std::int64_t left = variable.extent;
    for (const Pace pace : {Pace{lanes, parts}, Pace{lanes}, last}) {
      if (left >= (pace.masked ? 1 : pace.elements())) {
        result.push_back(pace);
        left %= pace.elements();
      }
    }
    return result;
  }

  /// Has the loops inside a vector loop serve `width` of its steps.
  void arrange_inside(const Loop& outer, int width, bool keeps_vectors) {
    for (const Step& step : outer.body) {
      if (step.kind != Step::Kind::loop) {
        continue;
      }
      Loop& inner = schedule_.loops[step.target];
      inner.paces = keeps_vectors ? inner.paces : std::vector{Pace{}};
      for (const Step& inner_step : inner.body) {
        if (inner_step.kind == Step::Kind::spill) {
          schedule_.scratch_rows[inner_step.target].width = width;
          schedule_.scratch_rows[inner_step.target].is_for_each_lane = keeps_vectors;
        }
      }
      arrange_inside(inner, width, keeps_vectors);
      size_block(inner);
    }
  }

  /// The longest block that suits every fold within `block`.
  std::int64_t longest_block(const Loop& outer, VariableId block) const {
    std::int64_t longest = std::numeric_limits<std::int64_t>::max();
    for (const Step& step : outer.body) {
      if (step.kind != Step::Kind::loop) {
        continue;
      }
      const Loop& inner = schedule_.loops[step.target];
      if (inner.within != block || inner.folds.empty()) {
        longest = std::min(longest, longest_block(inner, block));
        continue;
      }
      // Lanes are merged after each block, which is better done seldom where accuracy allows.
      const bool can_run_on = inner.is_vector() && std::ranges::all_of(inner.folds, [&](int fold) {
                                return flow_.folds[fold].monoid->only_picks;
                              });
      const std::int64_t usual = block_steps * inner.paces[0].elements();
      longest = std::min(longest,
                         can_run_on ? block_steps * usual : std::min(usual, longest_summed_block));
    }
    return longest;
  }

  void size_block(Loop& loop) const {
    if (flow_.variables[loop.variable].role == Variable::Role::blocks) {
      loop.block = longest_block(loop, loop.variable);
    }
  }

  const Dataflow& flow_;
  Specialization specialization_;
  const Machine& machine_;
  Schedule& schedule_;
  Costs costs_;
};

}  // namespace

Estimate vectorize(const Dataflow& flow, Specialization specialization, const Machine& machine,
                   Schedule& schedule) {
  return Vectorizer(flow, specialization, machine, schedule).run();
}

}  // namespace frit::ir
