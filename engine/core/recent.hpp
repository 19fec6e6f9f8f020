#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "runtime/locks.hpp"

namespace frit::engine {

/// A map that threads share, and that forgets its less recently used half when it is full. What
/// it forgets is destroyed outside the lock, since freeing code is slow and takes other locks.
template <template <class...> class Map, class Key, class Value, class... Options>
class Recent {
public:
  explicit Recent(std::size_t capacity) : capacity_(capacity) {}

  std::optional<Value> find(const Key& key) {
    const std::scoped_lock lock(mutex_);
    const auto found = entries_.find(key);
    if (found == entries_.end()) {
      return std::nullopt;
    }
    found->second.last_use = ++uses_;
    return found->second.value;
  }

  void insert(const Key& key, Value value) {
    Entries forgotten;
    const std::scoped_lock lock(mutex_);
    Entry& entry = entries_[key];
    std::swap(entry.value, value);
    entry.last_use = ++uses_;
    if (entries_.size() > capacity_ + pinned_count_) {
      forget_half(forgotten);
    }
  }

  /// Inserts the value unless the key has one. The entry is not forgotten while the pin is held,
  /// and takes none of the capacity. One entry's pins are equal.
  std::shared_ptr<const void> pin(const Key& key, const Value& value) {
    const std::scoped_lock lock(mutex_);
    Entry& entry = entries_.try_emplace(key, Entry{value, ++uses_}).first->second;
    std::shared_ptr<const void> pin = entry.pin.lock();
    if (!pin) {
      entry.pin = pin = std::make_shared<char>();
    }
    return pin;
  }

  void clear() {
    Entries forgotten;
    const std::scoped_lock lock(mutex_);
    entries_.swap(forgotten);
  }

private:
  struct Entry {
    Value value;
    std::uint64_t last_use = 0;
    std::weak_ptr<const void> pin;
  };
  using Entries = Map<Key, Entry, Options...>;

  void forget_half(Entries& forgotten) {
    std::vector<std::uint64_t> uses;
    for (const auto& entry : entries_) {
      if (entry.second.pin.expired()) {
        uses.push_back(entry.second.last_use);
      }
    }
    pinned_count_ = entries_.size() - uses.size();
    if (uses.size() > capacity_ / 2) {
      const auto oldest_kept = uses.end() - static_cast<std::ptrdiff_t>(capacity_ / 2);
      std::ranges::nth_element(uses, oldest_kept);
      for (auto next = entries_.begin(); next != entries_.end();) {
        const auto entry = next++;
        if (entry->second.last_use < *oldest_kept && entry->second.pin.expired()) {
          forgotten.insert(entries_.extract(entry));
        }
      }
    }
  }

  const std::size_t capacity_;
  std::mutex& mutex_ = runtime::mutex_of(runtime::Lock::caches);
  Entries entries_;
  std::uint64_t uses_ = 0;
  std::size_t pinned_count_ = 0;  // when entries were last forgotten
};

}  // namespace frit::engine
