#include "engine/language/library.hpp"
#include "engine/language/values/dict.hpp"
#include "engine/language/values/tables.hpp"
#include "ir/error.hpp"

namespace frit::language {
namespace {

Dict& dict_in(const Value& value) {
  Dict* dict = value.get<Dict>();
  if (dict == nullptr) {
    refuse_type(value, "a dict");
  }
  return *dict;
}

/// A list with an item for each entry.
template <class Part>
Value listed(const Value& dict, const Part& part) {
  Values items;
  for (const Dict::Entry& entry : dict_in(dict).entries()) {
    items.push_back(part(entry));
  }
  return list_of(std::move(items));
}

Value pairs_of(const Value& dict) {
  return listed(dict, [](const Values& entry) { return tuple_of(entry); });
}

void add_entries(const Value& dict, Value entries) {
  entries = dict_if_table(std::move(entries));
  for (Value& entry : to<Values>(entries.is<Dict>() ? pairs_of(entries) : entries)) {
    Values pair = to<Values>(std::move(entry));
    if (pair.size() != 2) {
      fail("a dict's entry is a key and a value, not {} items", pair.size());
    }
    dict_in(dict).set(std::move(pair[0]), std::move(pair[1]));
  }
}

Value new_dict(const Value& entries) {
  Value dict = share(Dict());
  add_entries(dict, entries);
  return dict;
}

Value get(const Value& dict, const Value& key, const Value& fallback) {
  const Value* found = dict_in(dict).find(key);
  return found != nullptr ? *found : fallback;
}

Value set_default(const Value& dict, const Value& key, const Value& fallback) {
  Value value = get(dict, key, fallback);
  dict_in(dict).set(key, value);
  return value;
}

Value pop(const Value& dict, const Value& key, const Values& fallback) {
  return fallback.empty() || dict_in(dict).find(key) != nullptr ? dict_in(dict).remove(key)
                                                                : fallback[0];
}

}  // namespace

void add_dicts(Library& library) {
  library.add({
      {"builtins.dict", "entries='', /, **named",
       "a new dict, from another or from pairs, and from keywords",
       [](const Value& entries, const Value& named) {
         Value dict = new_dict(entries);
         add_entries(dict, named);
         return dict;
       }},
      {"dict.keys", "dict", "a list of the keys",
       [](const Value& dict) { return list_of(dict_in(dict).keys()); }},
      {"dict.values", "dict", "a list of the values",
       [](const Value& dict) {
         return listed(dict, [](const Values& entry) { return entry[1]; });
       }},
      {"dict.items", "dict", "a list of each key with its value", pairs_of},
      {"dict.get", "dict, key, default=None", "the key's value, or else the default", get},
      {"dict.setdefault", "dict, key, default=None",
       "the key's value, which becomes the default if there is none", set_default},
      {"dict.pop", "dict, key, *default", "removes a key and returns its value", pop},
      {"dict.update", "dict, entries", "sets the entries of another dict, or pairs", add_entries},
      {"dict.copy", "dict", "a new dict of the same entries", new_dict},
  });
}

}  // namespace frit::language
