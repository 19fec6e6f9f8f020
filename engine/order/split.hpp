#pragma once

#include <cstddef>
#include <span>

namespace frit::engine {

/// Fills `to` from as many keys, those below the pivot first, and returns how many those are. Each
/// side keeps its order. `from` may be `to` itself, and `spare` has room for all the keys.
template <class Key>
std::size_t split_keys(const Key* from, std::span<Key> to, Key pivot, Key* spare);

/// Whether this CPU splits 16-bit keys on vectors.
bool splits_short_keys_quickly();

}  // namespace frit::engine
