#include "codegen/accumulators.hpp"

#include "codegen/arithmetic.hpp"
#include "codegen/lanes.hpp"
#include "codegen/operations.hpp"

namespace frit::codegen {
namespace {

Tuple part_of(const Tuple& tuple, int part) {
  Tuple parts;
  for (const Value& value : tuple) {
    parts.push_back({value.builder, value.dtype, {value.parts[part]}});
  }
  return parts;
}

/// Lane `i` of each part is that part's lane `source(i)`, or past those a lane of `filler`.
Value shuffle(const Value& value, const Value& filler, llvm::function_ref<int(int)> source) {
  llvm::SmallVector<int, 64> mask;
  for (int lane = 0; lane < value.width().lanes; ++lane) {
    mask.push_back(source(lane));
  }
  const auto emit = [&](auto* part, auto* other) {
    return value.builder->CreateShuffleVector(part, other, mask);
  };
  return each_part(value.dtype, emit, value, filler);
}

/// Scans each part alone, in steps that double.
Tuple scan_within_parts(const ir::Monoid& monoid, Tuple elements) {
  const Width width = elements[0].width();
  const Tuple start = start_of(*elements[0].builder, monoid, width);
  for (int distance = 1; distance < width.lanes; distance *= 2) {
    Tuple earlier;
    for (std::size_t which = 0; which < elements.size(); ++which) {
      earlier.push_back(shuffle(elements[which], start[which], [&](int lane) {
        return lane < distance ? 2 * width.lanes - distance + lane : lane - distance;
      }));
    }
    elements = call(monoid.combine, earlier, elements);
  }
  return elements;
}

/// Combines the first half of each `group` of elements with its second, which halves their number.
Tuple combine_halves(const ir::Monoid& monoid, const Tuple& elements, int group) {
  Builder& builder = *elements[0].builder;
  const Width width = elements[0].width();
  const Tuple start = start_of(builder, monoid, {width.lanes});
  const int lanes = width.parts == 1 ? width.lanes / 2 : width.lanes;
  const int half = group / 2;
  std::array<Tuple, 2> sides;
  for (int side = 0; side < 2; ++side) {
    llvm::SmallVector<int, 64> mask;
    for (int lane = 0; lane < lanes; ++lane) {
      mask.push_back(lane / half * group + lane % half + side * half);
    }
    for (std::size_t which = 0; which < elements.size(); ++which) {
      auto parts = elements[which].parts;
      parts.push_back(start[which].parts[0]);
      Value& picked = sides[side].emplace_back(Value{&builder, elements[which].dtype, {}});
      for (int part = 0; part < width.parts; part += 2) {
        picked.parts.push_back(
            lanes == 1 ? builder.CreateExtractElement(parts[part], side)
                       : builder.CreateShuffleVector(parts[part], parts[part + 1], mask));
      }
    }
  }
  return call(monoid.combine, sides[0], sides[1]);
}

}  // namespace

Tuple start_of(Builder& builder, const ir::Monoid& monoid, Width width) {
  Tuple start;
  for (const Scalar& value : monoid.start) {
    start.push_back(builder.constant(value, width));
  }
  return start;
}

Tuple call(const ir::Function& function, Tuple left, const Tuple& right) {
  Builder& builder = *left[0].builder;
  const Width width = left[0].width();
  left.insert(left.end(), right.begin(), right.end());
  return function.run(std::move(left), [&](const auto& instruction, const Tuple& operands) {
    return instruction.kind == ir::Function::Instruction::Kind::constant
               ? builder.constant(instruction.value, width)
               : emit_operation(instruction.op, instruction.dtype, operands);
  });
}

Tuple narrow(const ir::Monoid& monoid, Tuple accumulators, int lanes) {
  while (accumulators[0].width() != Width{lanes, 1}) {
    if (const Width width = accumulators[0].width(); width.parts == 1) {
      for (Value& value : accumulators) {
        value = regroup(value, {width.lanes / 2, 2});
      }
    }
    const Tuple combined = call(monoid.combine, part_of(accumulators, 0), part_of(accumulators, 1));
    for (std::size_t which = 0; which < accumulators.size(); ++which) {
      auto& parts = accumulators[which].parts;
      parts.erase(parts.begin(), parts.begin() + 2);
      parts.push_back(combined[which].parts[0]);
    }
  }
  return accumulators;
}

Tuple combine_in_order(const ir::Monoid& monoid, Tuple elements) {
  while (elements[0].width() != Width{}) {
    elements = combine_halves(monoid, elements, 2);
  }
  return elements;
}

Tuple narrow_each(const ir::Monoid& monoid, Tuple accumulators) {
  const Width width = accumulators[0].width();
  for (int group = width.lanes; group > 1; group /= 2) {
    accumulators = combine_halves(monoid, accumulators, group);
  }
  for (Value& value : accumulators) {
    value = regroup(value, {width.parts});
  }
  return accumulators;
}

Tuple scan_lanes(const ir::Monoid& monoid, const Tuple& elements, Tuple& carry) {
  const ir::Monoid& local = monoid.brief ? *monoid.brief : monoid;
  const Width width = elements[0].width();
  const auto local_part = [&](const Tuple& tuple) {
    return Tuple(tuple.begin(), tuple.begin() + std::ssize(local.start));
  };
  const Tuple within_parts = scan_within_parts(local, local_part(elements));

  // Only the total of all the parts goes into the carry, which keeps the next step's wait short.
  Tuple results = carry;
  for (Value& result : results) {
    result.parts.resize(width.parts, result.parts[0]);
  }
  Tuple total;
  for (int part = 0; part < width.parts; ++part) {
    const Tuple own = part_of(within_parts, part);
    total = part == 0 ? own : call(local.combine, total, own);
    const Tuple combined = call(local.combine, local_part(carry), total);
    for (std::size_t which = 0; which < total.size(); ++which) {
      results[which].parts[part] = combined[which].parts[0];
      total[which] = shuffle(total[which], total[which], [&](int) { return width.lanes - 1; });
    }
  }
  const Tuple start = start_of(*carry[0].builder, monoid, {width.lanes});
  total.insert(total.end(), start.begin() + std::ssize(total), start.end());
  carry = call(monoid.combine, carry, total);
  return results;
}

}  // namespace frit::codegen
