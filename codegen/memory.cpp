#include "codegen/memory.hpp"

#include <algorithm>

#include "codegen/arithmetic.hpp"
#include "codegen/lanes.hpp"
#include "codegen/operations.hpp"
#include "codegen/shuffles.hpp"
#include "ir/machine.hpp"

namespace frit::codegen {
namespace {

std::uint64_t alignment_of(Builder& builder, llvm::Value* vector) {
  return std::min<std::uint64_t>(vector->getType()->getPrimitiveSizeInBits() / 8,
                                 builder.target().vector_bytes);
}

Value scalars_of(const Value& value) {
  return regroup(value, {1, value.width().elements()});
}

/// Visits each element's address in order, with its number.
void for_each_address(Builder& builder, const Place& place, const std::optional<Value>& offsets,
                      Width width, llvm::function_ref<void(const Place&, int)> visit) {
  const std::optional<Value> each = offsets ? std::optional(scalars_of(*offsets)) : std::nullopt;
  for_each_element(builder, place, width, [&](llvm::Value* pointer, int part, int lane) {
    const int element = part * width.lanes + lane;
    const Place at{pointer, place.dtype};
    visit(each ? at.moved(builder, builder.CreateSExt(each->parts[element], builder.getInt64Ty()))
               : at,
          element);
  });
}

Value load_one_by_one(Builder& builder, const Place& place, const std::optional<Value>& offsets,
                      Width width) {
  llvm::Type* type = stored_type(builder, place.dtype, width.lanes);
  Vectors parts(width.parts, llvm::PoisonValue::get(type));
  for_each_address(builder, place, offsets, width, [&](const Place& at, int element) {
    llvm::Value*& part = parts[element / width.lanes];
    part = builder.CreateInsertElement(
        part, builder.CreateAlignedLoad(type->getScalarType(), at.pointer, unaligned),
        element % width.lanes);
  });
  return from_memory(builder, place.dtype, parts);
}

}  // namespace

Value load(Builder& builder, const Place& place, const Lanes& lanes) {
  const std::int64_t width = lanes.width.lanes;
  llvm::Type* type = stored_type(builder, place.dtype, lanes.width.lanes);
  Vectors parts(lanes.width.parts, llvm::PoisonValue::get(type));
  if (width == 1 || place.known_stride() == 1) {
    for (int part = 0; part < lanes.width.parts; ++part) {
      llvm::Value* pointer = place.moved(builder, part * width).pointer;
      parts[part] = lanes.mask ? static_cast<llvm::Value*>(builder.CreateMaskedLoad(
                                     type, pointer, unaligned, lanes.mask->parts[part],
                                     llvm::Constant::getNullValue(type)))
                               : builder.CreateAlignedLoad(type, pointer, unaligned);
    }
  } else if (place.known_stride() == -1) {
    for (int part = 0; part < lanes.width.parts; ++part) {
      llvm::Value* pointer = place.moved(builder, 1 - (part + 1) * width).pointer;
      parts[part] =
          builder.CreateVectorReverse(builder.CreateAlignedLoad(type, pointer, unaligned));
    }
  } else {
    return load_one_by_one(builder, place, std::nullopt, lanes.width);
  }
  return from_memory(builder, place.dtype, parts);
}

void prefetch_line(Builder& builder, llvm::Value* pointer) {
  // For reading, into every level of the cache for data.
  builder.CreateIntrinsic(llvm::Intrinsic::prefetch, {builder.getPtrTy()},
                          {pointer, builder.getInt32(0), builder.getInt32(3), builder.getInt32(1)});
}

void prefetch(Builder& builder, const Place& place, llvm::Value* bytes_ahead, Width width) {
  if (width.lanes == 1 || place.stride == nullptr) {
    return;
  }
  Place ahead = place;
  ahead.pointer = builder.CreatePtrAdd(place.pointer, bytes_ahead);
  if (!place.known_stride()) {
    for_each_element(builder, ahead, width,
                     [&](llvm::Value* pointer, int, int) { prefetch_line(builder, pointer); });
    return;
  }
  const std::int64_t bytes = *place.known_stride() * width.elements() * itemsize(place.dtype);
  for (std::int64_t line = 0; line < std::abs(bytes); line += ir::cache_line_bytes) {
    prefetch_line(builder,
                  builder.CreatePtrAdd(ahead.pointer, builder.getInt64(bytes < 0 ? -line : line)));
  }
}

Value gather(const Place& place, const Value& offsets) {
  Builder& builder = *offsets.builder;
  // Narrower CPUs' gather instructions are no faster than loads.
  if (builder.target().vector_bytes == 64 && itemsize(place.dtype) >= 4 &&
      place.stride == nullptr) {
    Vectors parts;
    for (llvm::Value* part : offsets.parts) {
      parts.push_back(
          builder.CreateMaskedGather(stored_type(builder, place.dtype, offsets.width().lanes),
                                     place.moved(builder, part).pointer, unaligned));
    }
    return from_memory(builder, place.dtype, parts);
  }
  return load_one_by_one(*offsets.builder, place, offsets, offsets.width());
}

void scatter(const Place& place, const std::optional<Value>& offsets, const Value& values, Op op,
             const Lanes& lanes) {
  Builder& builder = *values.builder;
  const auto update = [&](const Place& at, const Value& value, const Lanes& with) {
    const Value stored =
        op == Op::cast
            ? value
            : emit_operation(op, value.dtype, std::array{load(builder, at, with), value});
    Stores(builder, with).add(at, {{0, stored}}, false);
  };
  if (!offsets && place.known_stride() == 1) {
    update(place, values, lanes);
    return;
  }
  const Value each = scalars_of(values);
  for_each_address(builder, place, offsets, lanes.width, [&](const Place& at, int element) {
    update(at, {&builder, values.dtype, {each.parts[element]}}, {});
  });
}

Tray::Tray(Builder& builder, DType dtype, int lanes, int each)
    : builder_(builder),
      place_{builder.stack_slot(llvm::ArrayType::get(
                 stored_type(builder, dtype, each > 1 ? each : lanes), each > 1 ? lanes : 1)),
             dtype, builder.getInt64(1)} {}

Tray::Tray(const Value& value) : Tray(*value.builder, value.dtype, value.width().elements()) {
  put(builder_.constant(std::int64_t{0}), value);
}

Value Tray::take(const Value& lane) const {
  return load(builder_, place_.moved(builder_, lane.parts[0]), {});
}

void Tray::put(const Value& lane, const Value& value) const {
  Stores(builder_, {value.width()})
      .add(place_.moved(builder_, (lane * value.width().elements()).parts[0]), {{0, value}}, false);
}

Value Tray::all(Width width) const {
  return load(builder_, place_, {width});
}

void Stores::add(const Place& place, const std::map<std::int64_t, Value>& fields,
                 bool may_bypass_cache) {
  const Width width = lanes_.width;
  const auto write = [&](Run run) {
    if (may_bypass_cache && width.lanes > 1 && !lanes_.mask) {
      bypassing_.push_back(std::move(run));
    } else {
      store(run, false);
    }
  };

  const std::int64_t count = std::ssize(fields);
  if (width.lanes > 1 && count > 1 && place.known_stride() == count &&
      fields.rbegin()->first == count - 1) {
    for (int part = 0; part < width.parts; ++part) {
      Vectors vectors;
      for (const auto& [position, value] : fields) {
        vectors.push_back(to_memory(value)[part]);
      }
      write({place.lanes_on(builder_, part * width.lanes).pointer,
             interleave(builder_, vectors, width.lanes)});
    }
    return;
  }
  for (const auto& [position, value] : fields) {
    const Place first = place.moved(builder_, position);
    Vectors parts = to_memory(value);
    if (width.lanes == 1 || place.known_stride() == 1) {
      write({first.pointer, parts});
    } else if (place.known_stride() == -1) {
      std::ranges::reverse(parts);
      for (llvm::Value*& part : parts) {
        part = builder_.CreateVectorReverse(part);
      }
      write({first.moved(builder_, 1 - width.elements()).pointer, parts});
    } else {
      for_each_element(builder_, first, width, [&](llvm::Value* pointer, int part, int lane) {
        builder_.CreateAlignedStore(builder_.CreateExtractElement(parts[part], lane), pointer,
                                    unaligned);
      });
    }
  }
}

void Stores::store(const Run& run, bool bypass) {
  for (unsigned position = 0; position < run.vectors.size(); ++position) {
    llvm::Value* vector = run.vectors[position];
    llvm::Value* pointer = builder_.CreateConstGEP1_32(vector->getType(), run.pointer, position);
    if (lanes_.mask) {
      builder_.CreateMaskedStore(vector, pointer, unaligned, lanes_.mask->parts[position]);
      continue;
    }
    llvm::StoreInst* instruction = builder_.CreateAlignedStore(vector, pointer, unaligned);
    if (bypass) {
      instruction->setAlignment(llvm::Align(alignment_of(builder_, vector)));
      instruction->setMetadata(
          llvm::LLVMContext::MD_nontemporal,
          llvm::MDNode::get(builder_.getContext(),
                            llvm::ConstantAsMetadata::get(builder_.getInt32(1))));
    }
  }
}

void Stores::emit(llvm::Value* bypass) {
  if (bypassing_.empty()) {
    return;
  }
  // No address is zero, so with every bit counting as misaligned, one test asks both questions.
  llvm::Value* every_bit = builder_.CreateSub(bypass, builder_.getInt64(1));
  Vectors misalignments;
  for (const Run& run : bypassing_) {
    misalignments.push_back(builder_.CreateAnd(
        builder_.CreatePtrToInt(run.pointer, builder_.getInt64Ty()),
        builder_.CreateOr(every_bit, alignment_of(builder_, run.vectors[0]) - 1)));
  }
  const std::array ways{builder_.block("cached"), builder_.block("streamed")};
  llvm::BasicBlock* after = builder_.block("stored");
  builder_.CreateCondBr(builder_.CreateIsNotNull(builder_.CreateOr(misalignments)), ways[0],
                        ways[1]);
  for (llvm::BasicBlock* way : ways) {
    builder_.SetInsertPoint(way);
    for (const Run& run : bypassing_) {
      store(run, way == ways[1]);
    }
    builder_.CreateBr(after);
  }
  builder_.SetInsertPoint(after);
}

}  // namespace frit::codegen
