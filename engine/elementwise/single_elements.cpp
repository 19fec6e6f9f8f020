#include "engine/elementwise/single_elements.hpp"

#include <array>

#include "engine/core/cell.hpp"
#include "engine/core/promotion.hpp"
#include "engine/core/protect.hpp"
#include "engine/core/readers.hpp"
#include "ir/evaluate.hpp"

namespace frit::engine {
namespace {

/// Null unless the positions name one real element in memory.
std::byte* element_address(const Tensor& x, std::span<const std::int64_t> positions) {
  std::byte* first = Handle::address(x);
  if (first == nullptr || std::ssize(positions) != x.ndim() || is_complex(x.dtype())) {
    return nullptr;
  }
  std::int64_t offset = 0;
  for (int axis = 0; axis < x.ndim(); ++axis) {
    const std::int64_t extent = x.shape()[axis];
    const std::int64_t position = positions[axis] + (positions[axis] < 0 ? extent : 0);
    if (position < 0 || position >= extent) {
      return nullptr;
    }
    offset += position * x.strides()[axis];
  }
  return first + offset * itemsize(x.dtype());
}

}  // namespace

std::optional<Scalar> apply_at_once(Op op, std::span<const Number> operands) {
  if (!ir::is_exact(op) || op == Op::where) {
    return std::nullopt;
  }
  Promotion promotion;
  for (const auto& [value, is_weak] : operands) {
    is_weak ? promotion.add_weak(default_dtype(value)) : promotion.add_strong(value.dtype());
  }
  const DType dtype = computing_dtype(op, promotion.dtype());
  if (is_narrow_float(dtype)) {
    return std::nullopt;
  }
  std::array<Scalar, 3> values;
  for (std::size_t place = 0; place < operands.size(); ++place) {
    const auto& [value, is_weak] = operands[place];
    // No dtype holds both an int64 and a uint64, which must still be compared exactly.
    if (is_weak ? !fits(value, dtype) : value.dtype() == uint64 && dtype != uint64) {
      return std::nullopt;
    }
    values[place] = value.cast(dtype);
  }
  return ir::evaluate(op, ir::result_dtype(op, dtype), std::span(values).first(operands.size()));
}

std::optional<Scalar> read_at_once(const Tensor& x, std::span<const std::int64_t> positions) {
  const std::byte* address = element_address(x, positions);
  return address != nullptr ? std::optional(Scalar::read(x.dtype(), address)) : std::nullopt;
}

bool write_at_once(const Tensor& x, std::span<const std::int64_t> positions, Number number) {
  const Cell& cell = *Handle::cell(x);
  std::byte* address = element_address(x, positions);
  if (address == nullptr || !x.is_writable() || cell.is_traced || may_have_readers(cell) ||
      (number.is_weak && !fits(number.value, x.dtype()))) {
    return false;
  }
  protect_readers(x);  // there are none, but a mapped file has yet to be made writable
  number.value.cast(x.dtype()).write(address);
  return true;
}

}  // namespace frit::engine
