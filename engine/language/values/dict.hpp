#pragma once

#include <list>
#include <string>
#include <unordered_map>

#include "engine/language/values/value.hpp"

namespace frit::language {

/// Python's dict: values by key, in the order in which the keys came. A key is a string, a number,
/// None, a dtype or a tuple of those.
class Dict {
public:
  /// A key and its value.
  using Entry = Contents;

  Dict() = default;
  Dict(Dict&&) = default;  // and no copy, whose places would be in the original

  const std::list<Entry>& entries() const { return entries_; }
  Values keys() const;

  /// Null if the key is not there.
  const Value* find(const Value& key) const;
  /// Fails if the key is not there, as does `remove`.
  const Value& at(const Value& key) const;
  void set(Value key, Value value);
  Value remove(const Value& key);

private:
  std::list<Entry> entries_;
  std::unordered_map<std::string, std::list<Entry>::iterator> places_;
};

}  // namespace frit::language
