#include <algorithm>

#include "engine/language/evaluator.hpp"
#include "engine/language/library.hpp"
#include "engine/language/values/iteration.hpp"
#include "engine/language/values/literals.hpp"
#include "engine/language/values/numbers.hpp"
#include "engine/language/values/operators.hpp"
#include "engine/language/values/subscript.hpp"
#include "engine/language/values/text.hpp"
#include "ir/error.hpp"

// Python's built-in functions.
namespace frit::language {
namespace {

void print(Evaluator& evaluator, const Values& values, const std::optional<std::string>& separator,
           const std::optional<std::string>& end, bool flush) {
  std::string line;
  for (const Value& value : values) {
    line += (&value == values.data() ? "" : separator.value_or(" ")) + str(value);
  }
  evaluator.print(line + end.value_or("\n"), flush);
}

std::int64_t checked_length(const Value& value) {
  if (const std::optional<std::int64_t> count = length(value)) {
    return *count;
  }
  refuse_type(value, "something with a length");
}

Range range_of(std::int64_t start, std::optional<std::int64_t> stop, std::int64_t step) {
  if (step == 0) {
    fail("a range's step may not be zero");
  }
  return {.start = stop ? start : 0, .stop = stop.value_or(start), .step = step};
}

Slice slice_from(Values bounds) {
  if (bounds.empty() || bounds.size() > 3) {
    fail("slice takes a stop, or a start, a stop and perhaps a step");
  }
  bounds.insert(bounds.begin(), bounds.size() == 1 ? 1 : 0, None{});
  bounds.resize(3, None{});
  return slice_of(bounds[0], bounds[1], bounds[2]);
}

Integer integer_of(const Value& x) {
  if (const std::string* text = x.get<std::string>()) {
    return parse_integer(*text);
  }
  const Value number = to_number(x);
  return number.is<double>() ? truncate(real_number(number)) : *whole_number(number);
}

double float_of(const Value& x) {
  const std::string* text = x.get<std::string>();
  return text != nullptr ? parse_float(*text) : to<double>(x);
}

Value enumerate(Value iterable, Integer start) {
  Iterator items = iterate(std::move(iterable));
  const int nesting = items.nesting;
  auto next = [items = std::move(items), count = start]() mutable -> std::optional<Value> {
    std::optional<Value> item = items.next();
    if (!item) {
      return std::nullopt;
    }
    return tuple_of(Values{std::exchange(count, checked_add(count, 1)), std::move(*item)});
  };
  return share(Iterator{std::move(next), nesting});
}

Value zip(Values iterables, bool strict) {
  std::vector<Iterator> sources;
  int nesting = 0;
  for (Value& iterable : iterables) {
    nesting = std::max(nesting, sources.emplace_back(iterate(std::move(iterable))).nesting);
  }
  auto next = [sources = std::move(sources), strict]() -> std::optional<Value> {
    Values items;
    for (const Iterator& source : sources) {
      if (std::optional<Value> item = source.next()) {
        items.push_back(std::move(*item));
      } else if (!strict) {
        return std::nullopt;
      }
    }
    if (!items.empty() && items.size() != sources.size()) {
      fail("the arguments of a strict zip differ in length");
    }
    return items.empty() ? std::nullopt : std::optional(tuple_of(std::move(items)));
  };
  return share(Iterator{std::move(next), nesting});
}

Value reversed(Value items) {
  if (items.is<Dict>()) {
    items = list_of(to<Values>(std::move(items)));
  }
  return share(iterate(get_item(std::move(items), slice(_, _, -1))));
}

Value sorted(Evaluator& evaluator, Values items, const Value& key, bool reverse) {
  // A multimap keeps equal keys in order and, unlike the sorting algorithms, is safe with NaN.
  const auto precedes = [reverse](const Value& a, const Value& b) {
    return to<bool>(compare(reverse ? Op::greater : Op::less, a, b));
  };
  std::multimap<Value, Value, decltype(precedes)> ordered(precedes);
  for (const Value& item : items) {
    Watch::check();
    ordered.emplace(key.is<None>() ? item : evaluator.call(key, {{item}}), item);
  }
  std::ranges::transform(ordered, items.begin(), [](const auto& entry) { return entry.second; });
  return list_of(std::move(items));
}

}  // namespace

void add_python(Library& library) {
  library.add({
      {"builtins.print", "*values, sep=None, end=None, flush=False", "prints the values on a line",
       print},
      {"builtins.len", "x", "the number of items, or the extent of the first axis", checked_length},
      {"builtins.range", "start, stop=None, step=1",
       "integers a step apart, short of stop; range(n) counts from 0", range_of},
      {"builtins.slice", "*bounds", "start:stop:step as a value", slice_from},
      {"builtins.int", "x=0", "a Python int, rounded towards zero; as a dtype, int64", integer_of},
      {"builtins.float", "x=0.0", "a Python float; as a dtype, float64", float_of},
      {"builtins.str", "x=''", "the text that print shows", str},
      {"builtins.repr", "x", "the text shown for an item of a list", repr},
      {"builtins.list", "items=''", "a new list of the items", list_of},
      {"builtins.tuple", "items=''", "a tuple of the items",
       [](Values items) { return tuple_of(std::move(items)); }},
      {"builtins.enumerate", "iterable, start=0", "pairs of a count and an item", enumerate},
      {"builtins.zip", "*iterables, strict=False", "tuples of one item from each", zip},
      {"builtins.reversed", "sequence", "the items from last to first", reversed},
      {"builtins.sorted", "iterable, *, key=None, reverse=False", "a new list, in order", sorted},
  });
  library.add_constant("builtins.Ellipsis", ellipsis);
  library.add_constant("builtins.__name__", std::string("__main__"));
}

}  // namespace frit::language
