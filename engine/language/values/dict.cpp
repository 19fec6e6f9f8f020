#include "engine/language/values/dict.hpp"

#include <cmath>

#include "engine/language/values/convert.hpp"
#include "engine/language/values/numbers.hpp"
#include "engine/language/values/suggestion.hpp"
#include "engine/language/values/text.hpp"
#include "ir/error.hpp"

namespace frit::language {
namespace {

/// Text that is the same for equal keys, such as 1, 1.0 and True, and for no others.
std::string identity_of(const Value& key, int nesting = 0) {
  if (const Sequence* tuple = key.get<Sequence>(); tuple != nullptr && tuple->is_tuple) {
    std::string text = "(";
    for (const Value& item : tuple->items) {
      text += identity_of(item, deeper(nesting)) + ",";
      check_length(std::ssize(text));
    }
    return text + ")";
  }
  if (const Tensor* tensor = key.get<Tensor>(); tensor != nullptr && tensor->ndim() == 0) {
    return identity_of(to_number(key));
  }
  if (const double* real = key.get<double>()) {
    return *real == std::trunc(*real) ? fmt::format("{:.0f}", *real + 0.0) : repr(key);
  }
  if (const std::optional<Integer> number = whole_number(key)) {
    return repr(*number);
  }
  if (!key.is<std::string>() && !key.is<None>() && !key.is<DType>()) {
    refuse_type(key, "a string, a real number, None, a dtype or a tuple of them as a key");
  }
  return repr(key);
}

}  // namespace

Values Dict::keys() const {
  Values result;
  for (const Entry& entry : entries_) {
    result.push_back(entry[0]);
  }
  return result;
}

const Value* Dict::find(const Value& key) const {
  const auto place = places_.find(identity_of(key));
  return place != places_.end() ? &place->second->back() : nullptr;
}

const Value& Dict::at(const Value& key) const {
  if (const Value* value = find(key)) {
    return *value;
  }
  std::vector<std::string_view> words;
  for (const Entry& entry : entries_) {
    if (const std::string* word = entry[0].get<std::string>()) {
      words.push_back(*word);
    }
  }
  fail("the dict has no key {}{}", repr(key), suggestion(str(key), words));
}

void Dict::set(Value key, Value value) {
  std::string identity = identity_of(key);
  if (const auto place = places_.find(identity); place != places_.end()) {
    place->second->back() = std::move(value);
    return;
  }
  check_length(std::ssize(entries_) + 1);
  entries_.emplace_back(Values{std::move(key), std::move(value)});
  places_.emplace(std::move(identity), std::prev(entries_.end()));
}

Value Dict::remove(const Value& key) {
  Value value = at(key);
  entries_.erase(places_.extract(identity_of(key)).mapped());
  return value;
}

}  // namespace frit::language
