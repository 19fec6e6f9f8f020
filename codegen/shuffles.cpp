#include "codegen/shuffles.hpp"

#include <llvm/Analysis/VectorUtils.h>

#include <algorithm>
#include <array>

namespace frit::codegen {
namespace {

// Beyond this many, the shuffles take longer than the loads that they replace.
constexpr std::int64_t widest_neighbours = 3;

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

}  // namespace frit::codegen
