#pragma once

#include <span>

namespace frit::engine {

/// Sorts 16, 32 or 64-bit signed integers on the calling thread, with Highway's vector quicksort.
template <class Key>
void vqsort(std::span<Key> keys);

}  // namespace frit::engine
