#pragma once

#include <span>

namespace frit::engine {

/// Sorts keys that span few values beside their number, by counting each value. For any others it
/// returns false, nearly always after a look at a sample, and has written nothing.
template <class Key>
bool sort_by_counting(std::span<const Key> keys, Key* sorted);

}  // namespace frit::engine
