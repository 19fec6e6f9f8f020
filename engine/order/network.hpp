#pragma once

#include <array>
#include <cstdint>
#include <vector>

namespace frit::engine {

/// Lanes up to this long are sorted side by side. A batch fits the first-level cache.
inline constexpr int longest_network = 512;

/// Sorts short lanes side by side, one in each element of a vector. A call of vqsort costs as much
/// as sorting two hundred keys, which would be most of the time for them.
///
/// It is Batcher's bitonic sort, three rounds at a time on eight places, which stay in registers.
class Network {
public:
  /// A lane has at least two keys.
  explicit Network(int length);

  /// The lanes that are sorted at a time.
  template <class Key>
  static constexpr int width = 64 / sizeof(Key);

  /// Sorts lanes that lie end to end. `keys` and `sorted` may be the same.
  template <class Key>
  void sort(const Key* keys, Key* sorted, std::int64_t lanes) const;

  /// Puts the keys of eight places in order. A place beyond the lane is given as its length.
  struct Step {
    enum class Input : std::uint8_t { any, bitonic, sorted_halves };
    std::array<std::uint16_t, 8> places;
    Input input;
  };

private:
  void add_steps(int stride, Step::Input input);

  int length_;
  std::vector<Step> steps_;
};

}  // namespace frit::engine
