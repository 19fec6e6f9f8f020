#include "codegen/memory.hpp"

#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/Analysis/VectorUtils.h>

#include <algorithm>

#include "codegen/arithmetic.hpp"
#include "codegen/lanes.hpp"
#include "codegen/operations.hpp"
#include "ir/machine.hpp"

namespace frit::codegen {
namespace {

using Vectors = std::vector<llvm::Value*>;

// Borrowed memory need not be aligned, even to its elements.
constexpr llvm::Align unaligned;
// Beyond this many, the shuffles take longer than the loads that they replace.
constexpr std::int64_t widest_neighbours = 3;

llvm::Type* stored_type(Builder& builder, DType dtype, int lanes = 1) {
  return builder.type(dtype == bool_ ? uint8 : dtype, lanes);
}

Value from_memory(Builder& builder, DType dtype, const Vectors& parts) {
  Value value{&builder, dtype, {}};
  for (llvm::Value* part : parts) {
    value.parts.push_back(dtype == bool_ ? builder.CreateIsNotNull(part) : part);
  }
  return value;
}

Vectors to_memory(const Value& value) {
  const Value stored = value.dtype == bool_ ? convert(value, uint8) : value;
  return {stored.parts.begin(), stored.parts.end()};
}

/// The vector whose lane `i` is element `source(i)` of the given ones laid end to end.
llvm::Value* pick(Builder& builder, const Vectors& vectors, int lanes,
                  llvm::function_ref<int(int)> source) {
  llvm::Value* result = nullptr;
  llvm::SmallVector<int, 64> taken(lanes, llvm::PoisonMaskElem);
  for (int vector = 0; vector < std::ssize(vectors); ++vector) {
    bool contributes = false;
    for (int lane = 0; lane < lanes; ++lane) {
      if (source(lane) / lanes == vector) {
        taken[lane] = source(lane) % lanes + (result != nullptr ? lanes : 0);
        contributes = true;
      }
    }
    if (contributes && result == nullptr) {
      result = vectors[vector];
    } else if (contributes) {
      result = builder.CreateShuffleVector(result, vectors[vector], taken);
      for (int lane = 0; lane < lanes; ++lane) {
        taken[lane] = taken[lane] == llvm::PoisonMaskElem ? taken[lane] : lane;
      }
    }
  }
  return llvm::ShuffleVectorInst::isIdentityMask(taken, lanes)
             ? result
             : builder.CreateShuffleVector(result, taken);
}

/// The fields' elements in the order of memory. Halving an even number saves most of the shuffles.
Vectors interleave(Builder& builder, const Vectors& fields, int lanes) {
  const int count = static_cast<int>(fields.size());
  Vectors result;
  if (count % 2 != 0) {
    for (int vector = 0; vector < count; ++vector) {
      result.push_back(pick(builder, fields, lanes, [&](int lane) {
        const int element = vector * lanes + lane;
        return element % count * lanes + element / count;
      }));
    }
    return result;
  }
  std::array<Vectors, 2> halves;
  for (int field = 0; field < count; ++field) {
    halves[field % 2].push_back(fields[field]);
  }
  const Vectors even = interleave(builder, halves[0], lanes);
  const Vectors odd = interleave(builder, halves[1], lanes);
  for (int vector = 0; vector < count; ++vector) {
    result.push_back(pick(builder, {even[vector / 2], odd[vector / 2]}, lanes, [&](int lane) {
      return lane % 2 * lanes + (vector % 2 * lanes + lane) / 2;
    }));
  }
  return result;
}

/// Walks from lane to lane by addition: a table of every lane's offset would not fit in registers.
void for_each_element(Builder& builder, Place place, Width width,
                      llvm::function_ref<void(llvm::Value*, int, int)> visit) {
  for (int part = 0; part < width.parts; ++part) {
    for (int lane = 0; lane < width.lanes; ++lane) {
      visit(place.pointer, part, lane);
      place = place.stride != nullptr ? place.moved(builder, place.stride) : place;
    }
  }
}

bool are_close(const Place& place, std::int64_t span) {
  return std::abs(place.known_stride().value_or(0)) >= std::max<std::int64_t>(span, 2);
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

std::optional<std::int64_t> Place::known_stride() const {
  const auto* known = llvm::dyn_cast_or_null<llvm::ConstantInt>(stride);
  return known != nullptr ? std::optional(known->getSExtValue()) : std::nullopt;
}

Place Place::moved(Builder& builder, llvm::Value* elements) const {
  return {builder.CreateGEP(stored_type(builder, dtype), pointer, elements), dtype, stride};
}

Place Place::moved(Builder& builder, std::int64_t elements) const {
  return elements == 0 ? *this : moved(builder, builder.getInt64(elements));
}

Place Place::lanes_on(Builder& builder, int lanes) const {
  return lanes == 0 ? *this : moved(builder, builder.CreateMul(stride, builder.getInt64(lanes)));
}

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

bool Records::suit(const Place& place, std::int64_t span) {
  return are_close(place, span) || (!place.known_stride() && span > 1 && llvm::isPowerOf2_64(span));
}

Records::Records(Builder& builder, const Place& place, std::int64_t span, int lanes)
    : builder_(builder),
      dtype_(place.dtype),
      stride_(static_cast<int>(std::abs(place.known_stride().value_or(span)))),
      lanes_(lanes),
      is_reversed_(place.known_stride().value_or(0) < 0) {
  selections_[{1, 0}] =
      are_close(place, span)
          ? load_close(place.moved(builder, is_reversed_ ? stride_ * (1 - lanes) : 0), span)
          : load_apart(place);
}

Vectors Records::load_close(const Place& place, std::int64_t span) const {
  llvm::Type* type = stored_type(builder_, dtype_, lanes_);
  const int last_start = (lanes_ - 1) * stride_ + static_cast<int>(span) - lanes_;
  Vectors vectors;
  for (int start = 0; start < stride_ * lanes_; start += lanes_) {
    const int overhang = std::max(start - last_start, 0);
    llvm::Value* vector = builder_.CreateAlignedLoad(
        type, place.moved(builder_, start - overhang).pointer, unaligned);
    vectors.push_back(pick(builder_, {vector}, lanes_,
                           [&](int lane) { return std::min(lane + overhang, lanes_ - 1); }));
  }
  return vectors;
}

Vectors Records::load_apart(const Place& place) const {
  const int piece = std::min(stride_, lanes_);
  llvm::Type* type = stored_type(builder_, dtype_, piece);
  Vectors vectors;
  Vectors pieces;
  for_each_element(builder_, place, {lanes_}, [&](llvm::Value* record, int, int) {
    for (int start = 0; start < stride_; start += piece) {
      pieces.push_back(builder_.CreateAlignedLoad(
          type, Place{record, dtype_}.moved(builder_, start).pointer, unaligned));
      if (std::ssize(pieces) * piece == lanes_) {
        vectors.push_back(pieces.size() == 1 ? pieces[0]
                                             : llvm::concatenateVectors(builder_, pieces));
        pieces.clear();
      }
    }
  });
  return vectors;
}

const Records::Vectors& Records::every(int step, int first) {
  Vectors& selection = selections_[{step, first}];
  if (selection.empty()) {
    const Vectors& coarser = every(step / 2, first % (step / 2));
    for (std::size_t pair = 0; pair < coarser.size(); pair += 2) {
      selection.push_back(pick(builder_, {coarser[pair], coarser[pair + 1]}, lanes_,
                               [&](int lane) { return 2 * lane + first / (step / 2); }));
    }
  }
  return selection;
}

Value Records::field(std::int64_t position) {
  const int step = stride_ & -stride_;
  const int first = static_cast<int>(position);
  llvm::Value* vector = pick(builder_, every(step, first % step), lanes_, [&](int lane) {
    return ((is_reversed_ ? lanes_ - 1 - lane : lane) * stride_ + first) / step;
  });
  return from_memory(builder_, dtype_, {vector});
}

bool Neighbours::suit(const Place& place, std::int64_t span, const Lanes& lanes) {
  return place.known_stride() == 1 && !lanes.mask && span > 1 && span <= widest_neighbours &&
         span < lanes.width.lanes;
}

Neighbours::Neighbours(Builder& builder, const Place& place, std::int64_t span, Width width)
    : builder_(builder),
      dtype_(place.dtype),
      lanes_(width.lanes),
      last_position_(static_cast<int>(span) - 1) {
  for (int part = 0; part <= width.parts; ++part) {
    const int first = part < width.parts ? part * lanes_ : (part - 1) * lanes_ + last_position_;
    vectors_.push_back(builder.CreateAlignedLoad(stored_type(builder, dtype_, lanes_),
                                                 place.moved(builder, first).pointer, unaligned));
  }
}

Value Neighbours::at(std::int64_t position) const {
  Vectors parts;
  for (std::size_t part = 0; part + 1 < vectors_.size(); ++part) {
    const int overlap = part + 2 < vectors_.size() ? 0 : lanes_ - last_position_;
    parts.push_back(
        overlap > 0 && position == last_position_
            ? vectors_.back()
            : pick(builder_, {vectors_[part], vectors_[part + 1]}, lanes_, [&](int lane) {
                const int element = lane + static_cast<int>(position);
                return element < lanes_ ? element : element + overlap;
              }));
  }
  return from_memory(builder_, dtype_, parts);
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

namespace {
std::uint64_t alignment_of(Builder& builder, llvm::Value* vector) {
  return std::min<std::uint64_t>(vector->getType()->getPrimitiveSizeInBits() / 8,
                                 builder.target().vector_bytes);
}
}  // namespace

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
