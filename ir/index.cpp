#include "ir/index.hpp"

#include <algorithm>

#include "ir/error.hpp"

namespace frit::ir {

VariableId Variables::find_or_add(const Variable& variable) {
  for (VariableId id = task + 1; id < size(); ++id) {
    const Variable& known = variables_[id];
    if (known.extent == variable.extent && known.role == variable.role &&
        known.around == variable.around) {
      return id;
    }
  }
  if (size() == max_variables) {
    fail("a kernel would need more than {} loops", max_variables);
  }
  variables_.push_back(variable);
  return size() - 1;
}

VariableId Variables::blocks_of(VariableId variable) {
  if (!variables_[variable].block) {
    const Variable counted = variables_[variable];
    const VariableId blocks = find_or_add({counted.extent, counted.around, Variable::Role::blocks});
    variables_[variable].block = blocks;
  }
  return *variables_[variable].block;
}

VariableSet Variables::enclosing(VariableSet used) const {
  for (VariableId id = 0; id < size(); ++id) {
    if (used[id]) {
      used |= variables_[id].around;
    }
  }
  return used;
}

double Variables::trips(const VariableSet& loops) const {
  double trips = 1;
  for (VariableId id = 0; id < size(); ++id) {
    if (loops[id]) {
      const Variable& variable = variables_[id];
      const bool is_in_block = variable.block && loops[*variable.block];
      trips *= static_cast<double>(is_in_block ? block_steps : variable.extent);
      trips /= variable.role == Variable::Role::blocks ? block_steps : 1;
    }
  }
  return trips;
}

void Affine::add(const Affine& other, std::int64_t scale) {
  offset += other.offset * scale;
  for (const Term& term : other.terms) {
    auto place = std::ranges::lower_bound(terms, term.variable, {}, &Term::variable);
    if (place == terms.end() || place->variable != term.variable) {
      place = terms.insert(place, {term.variable, 0});
    }
    place->coefficient += term.coefficient * scale;
    if (place->coefficient == 0) {
      terms.erase(place);
    }
  }
}

std::int64_t Affine::coefficient(VariableId variable) const {
  const auto found = std::ranges::find(terms, variable, &Term::variable);
  return found == terms.end() ? 0 : found->coefficient;
}

VariableSet Affine::variables() const {
  VariableSet used;
  for (const Term& term : terms) {
    used.set(term.variable);
  }
  return used.reset(Variables::task);
}

Span Affine::span(const Variables& variables) const {
  Shape extents;
  Dims coefficients;
  for (const Term& term : terms) {
    extents.push_back(variables[term.variable].extent);
    coefficients.push_back(term.coefficient);
  }
  return span_of(extents, coefficients, offset);
}

std::optional<Point> unravel(const Affine& element, const Shape& shape,
                             const Variables& variables) {
  // One step of each variable shows how it moves the point. If no axis then leaves its range,
  // nothing carries, and the same holds for every step.
  const Dims strides = c_order_strides(shape);
  Point point;
  for (int axis = 0; axis < shape.size(); ++axis) {
    const auto at = [&](std::int64_t number) { return number / strides[axis] % shape[axis]; };
    Affine coordinate{at(element.offset), {}};
    for (const Affine::Term& term : element.terms) {
      coordinate.add(Affine::of(term.variable),
                     at(element.offset + term.coefficient) - coordinate.offset);
    }
    const Span span = coordinate.span(variables);
    if (span.low < 0 || span.high >= shape[axis]) {
      return std::nullopt;
    }
    point.push_back(std::move(coordinate));
  }
  return point;
}

Affine ravel(const Point& point, const Dims& strides, std::int64_t offset) {
  Affine element{offset, {}};
  for (int axis = 0; axis < strides.size(); ++axis) {
    element.add(point[axis], strides[axis]);
  }
  return element;
}

}  // namespace frit::ir
