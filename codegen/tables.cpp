#include "codegen/tables.hpp"

#include <llvm/IR/IntrinsicsX86.h>

#include <bit>

#include "codegen/arithmetic.hpp"
#include "codegen/lanes.hpp"
#include "codegen/memory.hpp"

namespace frit::codegen {
namespace {

/// The low bits of each index pick an element of the two registers.
Value permute(llvm::Value* low, llvm::Value* high, const Value& indices) {
  using namespace llvm::Intrinsic;
  constexpr std::array by_size{x86_avx512_vpermi2var_qi_512, x86_avx512_vpermi2var_hi_512,
                               x86_avx512_vpermi2var_d_512, x86_avx512_vpermi2var_q_512};
  const ID id = by_size[std::countr_zero<unsigned>(itemsize(indices.dtype))];
  const auto emit = [&](auto* part) {
    return indices.builder->CreateIntrinsic(id, {}, {low, part, high});
  };
  return each_part(indices.dtype, emit, indices);
}

}  // namespace

Value look_up(const Place& table, int size, const Value& offsets) {
  Builder& builder = *offsets.builder;
  const DType bits = unsigned_dtype(table.dtype);
  const Value indices = in_registers(convert(offsets, bits));
  const int lanes = indices.width().lanes;

  const Width whole{lanes, (size + lanes - 1) / lanes};
  const Value is_inside = lane_numbers(builder, int32, whole) < size;
  const Value registers =
      load(builder, {table.pointer, bits, builder.getInt64(1)}, {whole, is_inside});
  const auto from_pair = [&](int first) {
    return permute(registers.parts[first], registers.parts[std::min(first + 1, whole.parts - 1)],
                   indices);
  };
  Value found = from_pair(0);
  for (int first = 2; first < whole.parts; first += 2) {
    found = select(indices >= first * lanes, from_pair(first), found);
  }
  found = regroup(found, offsets.width());
  return table.dtype == bool_ ? found != 0 : reinterpret(found, table.dtype);
}

}  // namespace frit::codegen
