#include "codegen/shuffles.hpp"

#include <llvm/Analysis/VectorUtils.h>

#include <algorithm>
#include <array>

namespace frit::codegen {
namespace {

// With every third vector loaded, the units for loads and for shuffles are about equally busy.
constexpr int load_spacing = 3;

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

bool are_close(const Place& place, std::int64_t span) {
  return std::abs(place.known_stride().value_or(0)) >= std::max<std::int64_t>(span, 2);
}

}  // namespace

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

const Vectors& Records::every(int step, int first) {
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

bool Neighbours::suit(const Target& target, const Place& place, std::int64_t span,
                      const Lanes& lanes) {
  // AVX-512 slides elements of 4 and 8 bytes across two registers in one instruction.
  const bool slides_cheaply = target.extension == Extension::avx512 && itemsize(place.dtype) >= 4;
  return place.known_stride() == 1 && !lanes.mask && span > 1 && lanes.width.lanes > 2 &&
         (slides_cheaply || span <= load_spacing);
}

Neighbours::Neighbours(Builder& builder, const Place& place, std::int64_t span, Width width)
    : builder_(builder),
      place_(place),
      width_(width),
      last_start_(width.elements() - width.lanes + static_cast<int>(span) - 1) {}

llvm::Value* Neighbours::vector_at(int start) {
  const int lanes = width_.lanes;
  llvm::Value*& vector = vectors_[start];
  if (vector != nullptr) {
    return vector;
  }
  if (start % lanes % load_spacing == 0 || start == last_start_) {
    return vector = builder_.CreateAlignedLoad(stored_type(builder_, place_.dtype, lanes),
                                               place_.moved(builder_, start).pointer, unaligned);
  }
  const int before = start - start % lanes;
  const int after = std::min(before + lanes, last_start_);
  return vector = pick(builder_, {vector_at(before), vector_at(after)}, lanes, [&](int lane) {
           const int element = start + lane;
           return element < before + lanes ? element - before : element - after + lanes;
         });
}

Value Neighbours::at(std::int64_t position) {
  Vectors parts;
  for (int part = 0; part < width_.parts; ++part) {
    parts.push_back(vector_at(part * width_.lanes + static_cast<int>(position)));
  }
  return from_memory(builder_, place_.dtype, parts);
}

}  // namespace frit::codegen
