#pragma once

#include <algorithm>
#include <cstdint>
#include <mutex>
#include <optional>
#include <vector>

namespace frit::engine {

/// A map that threads share, and that forgets its less recently used half when it is full.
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
    const std::scoped_lock lock(mutex_);
    entries_.insert_or_assign(key, Entry{std::move(value), ++uses_});
    if (entries_.size() > capacity_) {
      std::vector<std::uint64_t> uses;
      uses.reserve(entries_.size());
      for (const auto& entry : entries_) {
        uses.push_back(entry.second.last_use);
      }
      const auto median = uses.begin() + std::ssize(uses) / 2;
      std::ranges::nth_element(uses, median);
      std::erase_if(entries_, [&](const auto& entry) { return entry.second.last_use < *median; });
    }
  }

  void clear() {
    const std::scoped_lock lock(mutex_);
    entries_.clear();
  }

private:
  struct Entry {
    Value value;
    std::uint64_t last_use;
  };

  const std::size_t capacity_;
  std::mutex mutex_;
  Map<Key, Entry, Options...> entries_;
  std::uint64_t uses_ = 0;
};

}  // namespace frit::engine
