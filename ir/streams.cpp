#include "ir/streams.hpp"

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <limits>
#include <map>

namespace frit::ir {
namespace {

constexpr std::int64_t widest_neighbourhood = 8;  // of the constant offsets from one stream

class StreamMaker {
public:
  StreamMaker(const Stage& stage, Specialization specialization, Launch& launch)
      : flow_(stage.flow), specialization_(specialization), launch_(launch), nest_(launch.nest) {
    for (const Location& location : flow_.locations) {
      families_.push_back({location.slot, location.dtype, location.element.terms});
    }
    for (const Store& store : flow_.stores) {
      families_[store.location].is_stored = true;
    }
    for (const Loop& loop : stage.schedule.loops) {
      is_vector_[loop.variable] = is_vector_[loop.variable] || loop.is_vector();
    }
  }

  /// Streams are numbered as they are first used, not by their offsets, which code does not depend
  /// on.
  void run() {
    const std::vector<std::int64_t> bases = choose_bases();
    std::map<std::pair<Family, std::int64_t>, int> streams;
    for (std::size_t id = 0; id < flow_.locations.size(); ++id) {
      const Location& location = flow_.locations[id];
      const auto [entry, is_new] =
          streams.try_emplace({families_[id], bases[id]}, std::ssize(nest_.streams));
      if (is_new) {
        add_stream(location, bases[id]);
      }
      const Address address{entry->second, location.element.offset - bases[id]};
      Stream& stream = nest_.streams[address.stream];
      stream.span = std::max(stream.span, address.delta + 1);
      nest_.addresses.push_back(address);
    }
  }

private:
  /// Locations that differ only in their offsets.
  struct Family {
    int slot = 0;
    DType dtype = float64;
    std::vector<Affine::Term> terms;
    bool is_stored = false;

    auto operator<=>(const Family&) const = default;
  };

  /// By location, the offset of its stream: the least in its family that it is within reach of.
  std::vector<std::int64_t> choose_bases() const {
    std::map<Family, std::map<std::int64_t, std::size_t>> by_offset;
    for (std::size_t id = 0; id < flow_.locations.size(); ++id) {
      by_offset[families_[id]][flow_.locations[id].element.offset] = id;
    }
    std::vector<std::int64_t> bases(flow_.locations.size());
    for (const auto& [family, members] : by_offset) {
      std::int64_t base = 0;
      std::int64_t end = std::numeric_limits<std::int64_t>::min();
      for (const auto& [offset, id] : members) {
        if (offset >= end) {
          base = offset;
          end = base + reach(flow_.locations[id]);
        }
        bases[id] = base;
      }
    }
    return bases;
  }

  /// How far past its stream an address may lie and still be a constant in the code: within one
  /// step of an interleaved vector, in one row of a tile, or among a stencil's neighbours.
  std::int64_t reach(const Location& location) const {
    if (!specialization_.is_large()) {
      return 1;
    }
    constexpr std::int64_t unlimited = std::numeric_limits<std::int64_t>::max();
    std::int64_t least = unlimited;
    for (const Affine::Term& term : location.element.terms) {
      if (is_vector_[term.variable] && std::abs(term.coefficient) > 1) {
        least = std::min(least, std::abs(term.coefficient));
      }
    }
    if (least == unlimited) {
      return std::max(widest_neighbourhood, specialization_.unrolled);
    }
    if (least <= widest_shuffled_stride) {
      return least;
    }
    // The rows of a tile have to fill vectors evenly.
    std::int64_t row = 1;
    for (const Location& other : flow_.locations) {
      if (other.slot == location.slot && other.element.terms == location.element.terms) {
        const std::int64_t distance = other.element.offset - location.element.offset;
        row = distance < widest_shuffled_stride ? std::max(row, distance + 1) : row;
      }
    }
    return static_cast<std::int64_t>(std::bit_floor(static_cast<std::uint64_t>(row)));
  }

  bool is_constant_stride(const Affine::Term& term) const {
    return std::abs(term.coefficient) <=
           (is_vector_[term.variable] ? std::min(widest_shuffled_stride, specialization_.constant)
                                      : 1);
  }

  void add_stream(const Location& location, std::int64_t base) {
    Stream stream{.slot = launch_.add_argument(location.slot),
                  .dtype = location.dtype,
                  .offset = launch_.add_argument(base)};
    for (const Affine::Term& term : location.element.terms) {
      // Streams with one stride share its argument, and so a register.
      auto [entry, is_new] = strides_.try_emplace(term);
      if (is_new) {
        entry->second = is_constant_stride(term) ? Quantity{term.coefficient}
                                                 : launch_.add_argument(term.coefficient);
      }
      stream.strides.emplace_back(term.variable, entry->second);
    }
    nest_.streams.push_back(std::move(stream));
  }

  const Dataflow& flow_;
  Specialization specialization_;
  std::vector<Family> families_;  // by location
  VariableSet is_vector_;
  std::map<Affine::Term, Quantity> strides_;
  Launch& launch_;
  Nest& nest_;
};

}  // namespace

void add_streams(const Stage& stage, Specialization specialization, Launch& launch) {
  StreamMaker(stage, specialization, launch).run();
}

}  // namespace frit::ir
