#include "ir/schedule.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

namespace frit::ir {
namespace {

constexpr int worth_spilling = 8;
constexpr std::int64_t longest_scratch_row = 1 << 18;

/// What a scope has to bring about.
struct Duties {
  std::vector<int> stores;
  std::vector<int> folds;
  std::map<ExpressionId, int> spills;  // to scratch rows
  std::map<ExpressionId, int> reloads;
};

/// A loop that is being filled.
struct Pass {
  VariableId variable = 0;
  Duties duties;
};

class Scheduler {
public:
  explicit Scheduler(const Dataflow& flow) : flow_(flow), is_ready_(flow.expressions.size()) {}

  Schedule run() {
    Duties duties;
    for (int store = 0; store < std::ssize(flow_.stores); ++store) {
      duties.stores.push_back(store);
    }
    result_.body = fill_scope({}, duties);
    return std::move(result_);
  }

private:
  struct PassKey {
    int phase = 0;  // the number of earlier passes that it waits for
    VariableId counted = 0;
    bool is_shared = true;  // by all that counts through the variable, in blocks if any of it does

    auto operator<=>(const PassKey&) const = default;
  };
  using Passes = std::map<PassKey, Pass>;

  bool is_bound(ExpressionId id, const VariableSet& bound) const {
    return (flow_.uses[id] & ~bound).none();
  }

  /// The variable that `variable` steps through in blocks, or else itself.
  VariableId counted_by(VariableId variable) const {
    for (VariableId other = 0; other < flow_.variables.size(); ++other) {
      const Variable& candidate = flow_.variables[other];
      if (candidate.block == variable && candidate.role == Variable::Role::elements) {
        return other;
      }
    }
    return variable;
  }

  /// What the duties need and no enclosing scope has, operands first. `is_leaf` ends the search.
  template <class IsLeaf>
  std::vector<ExpressionId> needed_by(const Duties& duties, const IsLeaf& is_leaf) const {
    std::vector<std::pair<ExpressionId, bool>> stack;  // and whether its operands are done
    const auto push = [&](const std::vector<ExpressionId>& ids) {
      std::for_each(ids.rbegin(), ids.rend(), [&](auto id) { stack.emplace_back(id, false); });
    };
    for (auto store = duties.stores.rbegin(); store != duties.stores.rend(); ++store) {
      push({flow_.stores[*store].value});
    }
    for (const int fold : duties.folds) {
      push(flow_.folds[fold].values);
    }

    std::vector<bool> is_seen = is_ready_;
    std::vector<ExpressionId> needed;
    while (!stack.empty()) {
      const auto [id, is_done] = stack.back();
      stack.pop_back();
      if (is_done) {
        needed.push_back(id);
      } else if (!is_seen[id]) {
        is_seen[id] = true;
        stack.emplace_back(id, true);
        if (!duties.reloads.contains(id) && !is_leaf(id)) {
          push(flow_.expressions[id].operands);
        }
      }
    }
    return needed;
  }

  Duties& join_pass(Passes& passes, int phase, VariableId variable) const {
    const VariableId counted = counted_by(variable);
    Pass& pass = passes.try_emplace({phase, counted}, Pass{variable}).first->second;
    if (variable != counted) {
      pass.variable = variable;  // the rest follow into the loop over blocks
    }
    return pass.duties;
  }

  /// A fold over all of a variable's range cannot follow its siblings into their blocks.
  void set_whole_folds_apart(Passes& passes) const {
    for (auto& [key, pass] : passes) {
      if (pass.variable == key.counted) {
        continue;
      }
      for (const int fold : std::exchange(pass.duties.folds, {})) {
        Pass& own = flow_.folds[fold].variable == pass.variable
                        ? pass
                        : passes.try_emplace({key.phase, key.counted, false}, Pass{key.counted})
                              .first->second;
        own.duties.folds.push_back(fold);
      }
    }
  }

  std::optional<VariableId> bound_block(VariableId variable, const VariableSet& bound) const {
    const std::optional<VariableId> block = flow_.variables[variable].block;
    return block && bound[*block] ? block : std::nullopt;
  }

  std::optional<VariableId> next_loop(int store, const VariableSet& bound) const {
    for (const VariableId variable : flow_.stores[store].loops) {
      if (!bound[variable]) {
        return variable;
      }
    }
    return std::nullopt;
  }

  /// Has later passes reload what an earlier pass over the same variable computed at some cost.
  void share_rows(Passes& passes, const VariableSet& bound, const std::vector<int>& costs) {
    std::map<ExpressionId, Duties*> computed_by;
    for (auto& [key, pass] : passes) {
      const VariableId variable = key.counted;
      const std::optional<VariableId> block = bound_block(variable, bound);
      if (!block && flow_.variables[variable].extent > longest_scratch_row) {
        continue;
      }
      const auto is_row = [&](ExpressionId id) {
        return (flow_.uses[id] & ~bound) == VariableSet().set(variable) &&
               costs[id] >= worth_spilling;
      };
      const auto is_shared = [&](ExpressionId id) {
        return is_bound(id, bound) || (is_row(id) && computed_by.contains(id));
      };
      for (const ExpressionId id : needed_by(pass.duties, is_shared)) {
        if (!is_row(id) || pass.duties.reloads.contains(id)) {
          continue;
        }
        const auto [producer, is_first] = computed_by.try_emplace(id, &pass.duties);
        if (!is_first) {
          const auto [spill, is_new] =
              producer->second->spills.try_emplace(id, std::ssize(result_.scratch_rows));
          if (is_new) {
            result_.scratch_rows.push_back({id, variable, block});
          }
          pass.duties.reloads.insert(*spill);
        }
      }
    }
  }

  int add_loop(const Pass& pass, VariableSet bound) {
    Loop loop{.variable = pass.variable,
              .within = bound_block(pass.variable, bound),
              .folds = pass.duties.folds};
    loop.body = fill_scope(bound.set(pass.variable), pass.duties);
    std::set<int> scans;
    for (const Step& step : loop.body) {
      const Expression& expression = flow_.expressions[step.expression];
      if (step.kind == Step::Kind::compute && expression.kind == Expression::Kind::running) {
        scans.insert(expression.source);
      } else if (step.kind == Step::Kind::loop &&
                 result_.loops[step.target].within == loop.variable) {
        scans.insert(result_.loops[step.target].scans.begin(),
                     result_.loops[step.target].scans.end());
      }
    }
    loop.scans.assign(scans.begin(), scans.end());
    result_.loops.push_back(std::move(loop));
    return static_cast<int>(result_.loops.size()) - 1;
  }

  /// Recurses as deep as loops nest, and no deeper.
  std::vector<Step> fill_scope(const VariableSet& bound, const Duties& duties) {
    std::vector<int> phases(flow_.expressions.size());
    std::vector<int> costs(flow_.expressions.size());  // of the part that the passes compute
    std::map<int, std::vector<ExpressionId>> computed_in_phase;
    std::set<int> folds;
    Passes passes;
    for (const ExpressionId id : needed_by(duties, [](ExpressionId) { return false; })) {
      const Expression& expression = flow_.expressions[id];
      const bool is_reloaded = duties.reloads.contains(id);
      for (const ExpressionId operand :
           is_reloaded ? std::span<const ExpressionId>() : expression.operands) {
        phases[id] = std::max(phases[id], phases[operand]);
        costs[id] += costs[operand];
      }
      if (!is_bound(id, bound)) {
        costs[id] = std::min(costs[id] + cost_of(expression), worth_spilling);
        continue;
      }
      costs[id] = 0;
      if (expression.kind == Expression::Kind::accumulator && !is_reloaded) {
        if (folds.insert(expression.source).second) {
          join_pass(passes, phases[id], flow_.folds[expression.source].variable)
              .folds.push_back(expression.source);
        }
        ++phases[id];
      }
      computed_in_phase[phases[id]].push_back(id);
    }

    // The stores along one variable share a pass, so none reads a destination after it has changed.
    std::map<VariableId, int> store_phases;
    for (const int store : duties.stores) {
      if (const auto variable = next_loop(store, bound)) {
        int& phase = store_phases[counted_by(*variable)];
        phase = std::max(phase, phases[flow_.stores[store].value]);
      }
    }
    std::vector<Step> stores;
    for (const int store : duties.stores) {
      if (const auto variable = next_loop(store, bound)) {
        join_pass(passes, store_phases[counted_by(*variable)], *variable).stores.push_back(store);
      } else if (flow_.expressions[flow_.stores[store].value].kind != Expression::Kind::scatter) {
        stores.push_back(
            {Step::Kind::store, flow_.stores[store].value, flow_.stores[store].location});
      }
    }
    set_whole_folds_apart(passes);
    for (auto& [key, pass] : passes) {
      pass.duties.spills = duties.spills;
      pass.duties.reloads = duties.reloads;
    }
    share_rows(passes, bound, costs);

    const std::vector<bool> ready_outside = is_ready_;
    std::vector<Step> steps;
    auto pass = passes.begin();
    for (int phase = 0; pass != passes.end() || !computed_in_phase.empty(); ++phase) {
      for (const ExpressionId id : computed_in_phase[phase]) {
        add_computation(id, duties, steps);
      }
      computed_in_phase.erase(phase);
      for (; pass != passes.end() && pass->first.phase == phase; ++pass) {
        steps.push_back({.kind = Step::Kind::loop, .target = add_loop(pass->second, bound)});
      }
    }
    is_ready_ = ready_outside;
    steps.insert(steps.end(), stores.begin(), stores.end());
    return steps;
  }

  void add_computation(ExpressionId id, const Duties& duties, std::vector<Step>& steps) {
    is_ready_[id] = true;
    if (const auto reload = duties.reloads.find(id); reload != duties.reloads.end()) {
      steps.push_back({Step::Kind::reload, id, reload->second});
      return;
    }
    steps.push_back({Step::Kind::compute, id});
    if (const auto spill = duties.spills.find(id); spill != duties.spills.end()) {
      steps.push_back({Step::Kind::spill, id, spill->second});
    }
  }

  const Dataflow& flow_;
  std::vector<bool> is_ready_;  // computed by an enclosing scope
  Schedule result_;
};

}  // namespace

int cost_of(const Expression& expression) {
  switch (expression.kind) {
    case Expression::Kind::constant: return 0;
    case Expression::Kind::operation: return info(expression.op).cost;
    case Expression::Kind::gather:
    case Expression::Kind::running:
    case Expression::Kind::accumulator: return worth_spilling;
    default: return 1;
  }
}

Schedule schedule(const Dataflow& flow) {
  return Scheduler(flow).run();
}

}  // namespace frit::ir
