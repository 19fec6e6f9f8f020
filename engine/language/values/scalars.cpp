#include "engine/language/values/scalars.hpp"

#include <array>

#include "engine/core/cell.hpp"
#include "engine/elementwise/single_elements.hpp"

namespace frit::language {
namespace {

using engine::Number;

/// Gives false for anything but a real number whose value is at hand.
bool read_number(const Value& value, Number& number) {
  if (const Scalar* scalar = value.get<Scalar>()) {
    number = {*scalar, false};
  } else if (const double* real = value.get<double>()) {
    number = {*real, true};
  } else if (const Integer* whole = value.get<Integer>()) {
    number = {static_cast<std::int64_t>(*whole), true};
    return static_cast<std::int64_t>(*whole) == *whole;
  } else if (const bool* flag = value.get<bool>()) {
    number = {*flag, true};
  } else {
    const Tensor* tensor = value.get<Tensor>();
    const std::optional<Scalar> settled = tensor != nullptr && tensor->ndim() == 0
                                              ? engine::Handle::settled_number(*tensor)
                                              : std::nullopt;
    if (!settled) {
      return false;
    }
    number = {*settled, false};
  }
  return true;
}

/// Gives false unless there is an integer for each axis.
bool read_positions(const Tensor& x, std::span<const Value> parts, Dims& positions) {
  if (std::ssize(parts) != x.ndim()) {
    return false;
  }
  for (const Value& part : parts) {
    Number number;
    if (!read_number(part, number) || !is_integer(number.value.dtype()) ||
        number.value.dtype() == uint64) {
      return false;
    }
    positions.push_back(number.value.as<std::int64_t>());
  }
  return true;
}

}  // namespace

std::optional<Scalar> apply_to_scalars(Op op, std::span<const Value> operands) {
  std::array<Number, 3> numbers;
  for (std::size_t place = 0; place < operands.size(); ++place) {
    if (!read_number(operands[place], numbers[place])) {
      return std::nullopt;
    }
  }
  return engine::apply_at_once(op, std::span(numbers).first(operands.size()));
}

std::optional<Scalar> apply_to_scalars(Op op, const Value& a, const Value& b) {
  std::array<Number, 2> numbers;
  return read_number(a, numbers[0]) && read_number(b, numbers[1])
             ? engine::apply_at_once(op, numbers)
             : std::nullopt;
}

std::optional<Scalar> get_element(const Tensor& x, std::span<const Value> parts) {
  Dims positions;
  return read_positions(x, parts, positions) ? engine::read_at_once(x, positions) : std::nullopt;
}

bool set_element(const Tensor& x, std::span<const Value> parts, const Value& value) {
  Dims positions;
  Number number;
  return read_positions(x, parts, positions) && read_number(value, number) &&
         engine::write_at_once(x, positions, number);
}

}  // namespace frit::language
