#include <frit/random.hpp>

#include "engine/language/evaluator.hpp"
#include "engine/language/library.hpp"
#include "ir/error.hpp"

// A generator is a record of its seed and its count of draws. Each function is a template on where
// it finds one: in `self` for a method, or in the evaluator for `random.rand` and its kin.
namespace frit::language {
namespace {

using random::Generator;
using random::Size;
using MaybeDType = std::optional<DType>;

Value new_generator(std::string type_name, std::optional<Integer> seed) {
  if (seed && *seed < 0) {
    fail("a seed cannot be negative");
  }
  const Integer key = seed ? *seed : Integer{random::entropy() >> 1} << 64 | random::entropy();
  return share(Record{std::move(type_name), {{"entropy", key}, {"draws", 0}}});
}

/// The variable has a name that no program can spell.
Record& state_of(Evaluator& evaluator) {
  Value& state = evaluator.globals()["<random state>"];
  if (state.is<Unbound>()) {
    state = new_generator("RandomState", {});
  }
  return *state.get<Record>();
}

Record& state_of(const Value& self) {
  if (self.type_name() != "Generator" && self.type_name() != "RandomState") {
    refuse_type(self, "a random generator");
  }
  return *self.get<Record>();
}

/// The generator, for one draw.
template <class Source>
Generator next(Source& source) {
  auto& fields = state_of(source).fields;
  const auto key = to<Integer>(fields[0].second);
  const auto draws = to<std::int64_t>(fields[1].second);
  fields[1].second = draws + 1;
  return Generator(static_cast<std::uint64_t>(key), static_cast<std::uint64_t>(key >> 64), draws);
}

/// As in NumPy, one number drawn without a size is a Python number, and so is weak.
Value drawn(Tensor result, bool has_size) {
  return has_size || result.ndim() > 0 ? Value(std::move(result)) : number_of(result.item());
}

template <class Source, Tensor (Generator::*distribution)(const Shape&, DType)>
Value standard(Source source, const Size& size, MaybeDType dtype) {
  return drawn((next(source).*distribution)(size.value_or(Shape{}), dtype.value_or(float64)),
               size.has_value());
}

template <class Source, Tensor (Generator::*distribution)(const Shape&, DType)>
Value of_extents(Source source, const Shape& extents) {
  return drawn((next(source).*distribution)(extents, float64), false);
}

template <class Source, Tensor (Generator::*distribution)(Operand, Operand, const Size&)>
Value with_two_parameters(Source source, Operand first, Operand second, const Size& size) {
  return drawn((next(source).*distribution)(std::move(first), std::move(second), size),
               size.has_value());
}

template <class Source>
Value exponential(Source source, Operand scale, const Size& size) {
  return drawn(next(source).exponential(std::move(scale), size), size.has_value());
}

template <class Source>
Tensor integers(Source source, Value low, Value high, const Size& size, MaybeDType dtype,
                bool endpoint) {
  if (high.is<None>()) {
    high = std::exchange(low, 0);
  }
  // The end of uint64's range fits no dtype.
  constexpr Integer end_of_uint64 = Integer{1} << 64;
  if (!endpoint && high.is_identical(end_of_uint64)) {
    high = end_of_uint64 - 1;
    endpoint = true;
  }
  return next(source).integers(to<Operand>(std::move(low)), to<Operand>(std::move(high)), size,
                               dtype.value_or(int64), endpoint);
}

template <class Source>
Value randint(Source source, Value low, Value high, const Size& size, MaybeDType dtype) {
  return drawn(integers<Source>(source, std::move(low), std::move(high), size, dtype, false),
               size || dtype);
}

template <class Source>
Value choice(Source source, Value from, const Size& size, bool replace, std::optional<Tensor> p,
             int axis) {
  const random::ChoiceOptions options{replace, std::move(p), axis};
  const Shape shape = size.value_or(Shape{});
  if (is_single_number(from)) {
    return drawn(next(source).choice(to<std::int64_t>(from), shape, options), size.has_value());
  }
  return next(source).choice(to<Tensor>(std::move(from)), shape, options);
}

template <class Source>
Tensor permutation(Source source, Value x, int axis) {
  return is_single_number(x) ? next(source).permutation(to<std::int64_t>(x))
                             : next(source).permutation(to<Tensor>(std::move(x)), axis);
}

template <class Source>
void shuffle(Source source, const Value& x, int axis) {
  if (const Tensor* array = x.get<Tensor>()) {
    next(source).shuffle(*array, axis);
    return;
  }
  if (x.type_name() != "list" || axis != 0) {
    refuse_type(x, axis != 0 ? "an array, since an axis is given" : "an array or a list");
  }
  Values& items = x.get<Sequence>()->items;
  const Tensor order = next(source).permutation(std::ssize(items));
  Values shuffled;
  for (const std::int64_t position : order.to_vector<std::int64_t>()) {
    shuffled.push_back(std::move(items[position]));
  }
  items = std::move(shuffled);
}

template <class Source>
void add_draws(Library& library, std::string_view owner, bool has_older_names) {
  const auto add = [&](std::initializer_list<Row> rows) {
    for (const Row& row : rows) {
      const std::string path = fmt::format("{}.{}", owner, row.name);
      const std::string parameters =
          fmt::format("{}{}", std::is_same_v<Source, Evaluator&> ? "" : "self, ", row.parameters);
      library.add({{path, parameters, row.summary, row.binding}});
    }
  };
  add({
      {"random", "size=None, dtype=None", "uniform numbers in [0, 1)",
       standard<Source, &Generator::random>},
      {"uniform", "low=0.0, high=1.0, size=None", "uniform numbers from low to high",
       with_two_parameters<Source, &Generator::uniform>},
      {"standard_normal", "size=None, dtype=None", "normal numbers of mean 0 and deviation 1",
       standard<Source, &Generator::standard_normal>},
      {"normal", "loc=0.0, scale=1.0, size=None", "normal numbers",
       with_two_parameters<Source, &Generator::normal>},
      {"lognormal", "mean=0.0, sigma=1.0, size=None", "numbers whose logarithms are normal",
       with_two_parameters<Source, &Generator::lognormal>},
      {"standard_exponential", "size=None, dtype=None", "exponential numbers of mean 1",
       standard<Source, &Generator::standard_exponential>},
      {"exponential", "scale=1.0, size=None", "exponential numbers whose mean is the scale",
       exponential<Source>},
      {"choice", "a, size=None, replace=True, p=None, axis=0",
       "random items of an array, or of arange(a)", choice<Source>},
      {"permutation", "x, axis=0", "an array, or arange(x), in a random order",
       permutation<Source>},
      {"shuffle", "x, axis=0", "puts an array or a list in a random order, in place",
       shuffle<Source>},
  });
  if (!has_older_names) {
    add({{"integers", "low, high=None, size=None, dtype=None, endpoint=False",
          "uniform integers in [low, high), or in [0, low)", integers<Source>}});
    return;
  }
  add({
      {"seed", "seed=None", "starts the stream again from a seed",
       [](Source source, std::optional<Integer> seed) {
         state_of(source) = *new_generator("RandomState", seed).get<Record>();
       }},
      {"rand", "*extents", "uniform numbers in [0, 1)", of_extents<Source, &Generator::random>},
      {"randn", "*extents", "normal numbers of mean 0 and deviation 1",
       of_extents<Source, &Generator::standard_normal>},
      {"random_sample", "size=None, dtype=None", "uniform numbers in [0, 1)",
       standard<Source, &Generator::random>},
      {"randint", "low, high=None, size=None, dtype=None",
       "uniform integers in [low, high), or in [0, low)", randint<Source>},
  });
}

}  // namespace

void add_random(Library& library) {
  library.add_constant("random", share(Module{"numpy.random", "random."}));
  library.add({
      {"random.default_rng", "seed=None", "a generator of random arrays; the stream is frit's own",
       [](const Value& seed) {
         if (seed.type_name() == "Generator") {
           return seed;
         }
         return new_generator("Generator",
                              seed.is<None>() ? std::optional<Integer>() : to<Integer>(seed));
       }},
      {"random.RandomState", "seed=None", "a generator with the methods of the random module",
       [](std::optional<Integer> seed) { return new_generator("RandomState", seed); }},
  });
  add_draws<const Value&>(library, "Generator", false);
  add_draws<const Value&>(library, "RandomState", true);
  add_draws<Evaluator&>(library, "random", true);
}

}  // namespace frit::language
