#include "ir/costs.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdlib>

namespace frit::ir {
namespace {

// An extent that is passed at run time is taken to be this, so that choices do not depend on it.
constexpr std::int64_t nominal_extent = 1024;
// Or if it is that of a row no longer than this, it is taken to be half as long.
constexpr std::int64_t short_row = 256;
constexpr int dependent_step_cost = 6;

bool is_indirect(const Expression& expression) {
  return expression.kind == Expression::Kind::gather ||
         expression.kind == Expression::Kind::scatter;
}

}  // namespace

double Costs::cost(const Step& step, Vector vector) const {
  if (step.kind == Step::Kind::loop) {
    const Loop& loop = schedule_.loops[step.target];
    const Vector own{loop.variable, loop.paces[0].lanes};
    if (vector.lanes > 1 && vector.keeps_inner_vectors && loop.is_vector()) {
      return vector.lanes * cost(loop, own, true);
    }
    return cost(loop, vector.lanes > 1 ? vector : own);
  }
  if (accessed(step) != nullptr) {
    return access_cost(step, vector);
  }
  const Expression& expression = flow_.expressions[step.expression];
  if (expression.kind == Expression::Kind::accumulator ||
      expression.kind == Expression::Kind::running) {
    return 0;
  }
  const int lanes = flow_.uses[step.expression][vector.variable] ? vector.lanes : 1;
  return static_cast<double>(
      (step.kind == Step::Kind::compute ? cost_of(expression) : 1) *
      divide_up(std::int64_t{lanes} * widest_bytes(expression), machine_.vector_bytes));
}

double Costs::cost(const Loop& loop, Vector vector, bool is_one_of_several_rows) const {
  const bool is_on_vectors = loop.variable == vector.variable && vector.lanes > 1;
  const double steps = steps_of(loop, is_on_vectors ? vector.lanes : 1);
  double each_step = 1;
  double afterwards = is_one_of_several_rows ? 2 : 0;
  for (const Step& step : loop.body) {
    each_step += cost(step, vector);
  }
  for (const int id : loop.folds) {
    const Fold& fold = flow_.folds[id];
    each_step += fold.step->cost() * registers(fold.monoid->start[0].dtype(), vector.lanes);
    // Merging lanes is a chain of dependent steps, each of which takes several cycles.
    const double merging =
        is_on_vectors ? std::log2(vector.lanes) * (fold.monoid->combine.cost() + 1) : 0;
    const double merging_together =
        fold.monoid->combine.cost() + 4.0 * static_cast<double>(fold.monoid->start.size());
    afterwards += !fold.monoid->commutative ? 0
                  : is_one_of_several_rows  ? merging_together
                                            : 4 * merging;
    each_step += fold.monoid->commutative ? 0 : merging;
  }
  for (const int id : loop.scans) {
    const Monoid& monoid = *flow_.folds[id].monoid;
    const Monoid& prefix = monoid.brief ? *monoid.brief : monoid;
    // Each step waits for the one before, if there is one.
    each_step += steps > 1 ? monoid.combine.cost() + dependent_step_cost : 0;
    each_step += is_on_vectors
                     ? std::log2(vector.lanes) *
                           (prefix.combine.cost() + static_cast<double>(prefix.start.size()))
                     : 0;
  }
  return steps * each_step + afterwards;
}

double Costs::code_size(const std::vector<Step>& steps) const {
  double size = 0;
  for (const Step& step : steps) {
    if (step.kind != Step::Kind::loop) {
      size += step.kind == Step::Kind::compute ? cost_of(flow_.expressions[step.expression]) : 1;
      continue;
    }
    const Loop& loop = schedule_.loops[step.target];
    const double body = code_size(loop.body);
    for (const Pace& pace : loop.paces) {
      size += pace.parts * body;
    }
  }
  return size;
}

std::int64_t Costs::lane_stride(const Step& step, VariableId variable) const {
  const Location* location = accessed(step);
  const std::int64_t stride = location != nullptr ? location->element.coefficient(variable) : 0;
  const Expression& expression = flow_.expressions[step.expression];
  if (step.kind != Step::Kind::compute || !is_indirect(expression)) {
    return stride;
  }
  const bool is_regular =
      stride == 1 || (stride == 0 && expression.kind == Expression::Kind::gather);
  return is_regular && !flow_.uses[expression.operands.back()][variable] ? stride : nominal_extent;
}

bool Costs::is_short_row(const Variable& variable) const {
  return specialization_.is_large() && variable.extent <= short_row && variable.around.any() &&
         variable.role == Variable::Role::elements;
}

double Costs::steps_of(const Loop& loop, int lanes) const {
  const Variable& variable = flow_.variables[loop.variable];
  if (variable.role == Variable::Role::blocks) {
    return 1;  // the loops inside count every element
  }
  const bool is_known = extents_ == Extents::real || (variable.extent <= specialization_.constant &&
                                                      variable.role != Variable::Role::chunks);
  const std::int64_t nominal = is_short_row(variable) ? short_row / 2 : nominal_extent;
  return static_cast<double>(divide_up(is_known ? variable.extent : nominal, lanes));
}

int Costs::registers(DType dtype, int lanes) const {
  return static_cast<int>(divide_up(std::int64_t{lanes} * itemsize(dtype), machine_.vector_bytes));
}

const Location* Costs::accessed(const Step& step) const {
  if (step.kind == Step::Kind::store) {
    return &flow_.locations[step.target];
  }
  const Expression& expression = flow_.expressions[step.expression];
  const bool is_access = step.kind == Step::Kind::compute &&
                         (expression.kind == Expression::Kind::load || is_indirect(expression));
  return is_access ? &flow_.locations[expression.source] : nullptr;
}

int Costs::widest_bytes(const Expression& expression) const {
  int bytes = itemsize(expression.dtype);
  for (const ExpressionId operand : expression.operands) {
    bytes = std::max(bytes, itemsize(flow_.expressions[operand].dtype));
  }
  return bytes;
}

std::int64_t Costs::stores_beside(const Step& step) const {
  const Location& own = flow_.locations[step.target];
  return std::ranges::count_if(flow_.stores, [&](const Store& store) {
    const Location& other = flow_.locations[store.location];
    return other.slot == own.slot && other.element.terms == own.element.terms;
  });
}

std::int64_t Costs::loads_beside(const Step& step) const {
  const Location& own = *accessed(step);
  return is_indirect(flow_.expressions[step.expression])
             ? 1
             : std::ranges::count_if(flow_.locations, [&](const Location& other) {
                 return other.slot == own.slot && other.element.terms == own.element.terms &&
                        std::abs(other.element.offset - own.element.offset) <
                            widest_shuffled_stride;
               });
}

double Costs::access_cost(const Step& step, Vector vector) const {
  const std::int64_t stride = lane_stride(step, vector.variable);
  const double whole = registers(accessed(step)->dtype, vector.lanes);
  if (vector.lanes == 1 || stride == 0) {
    return 1;
  }
  if (std::abs(stride) == 1) {
    return stride == 1 ? whole : 2 * whole;
  }
  const Expression& expression = flow_.expressions[step.expression];
  if (step.kind == Step::Kind::compute && expression.table_size > 0 &&
      accessed(step)->element.coefficient(vector.variable) == 0) {
    return whole * (1 + registers(expression.dtype, expression.table_size));
  }
  const double one_by_one = 2.0 * vector.lanes;
  const std::int64_t distance = std::abs(stride);
  const std::int64_t widest = std::min(widest_shuffled_stride, specialization_.constant);
  if (step.kind == Step::Kind::store && (stride < 0 || stores_beside(step) != stride)) {
    return one_by_one;
  }
  if (distance <= widest) {
    // Records of a power of two are halved again and again, and their fields share those shuffles.
    // Past a cache line, the halves no longer stay in registers.
    const bool is_halved = std::has_single_bit(static_cast<std::uint64_t>(distance)) &&
                           distance * itemsize(accessed(step)->dtype) <= cache_line_bytes &&
                           loads_beside(step) >= distance;
    const double shuffles = is_halved ? std::log2(distance) : static_cast<double>(distance);
    return std::min(one_by_one, whole * (1 + shuffles));
  }
  const auto row = static_cast<unsigned>(
      step.kind == Step::Kind::store ? 1 : std::min(loads_beside(step), widest));
  return row > 1 && std::has_single_bit(row) ? one_by_one / row + whole * std::log2(row)
                                             : one_by_one;
}

}  // namespace frit::ir
