#include <cmath>
#include <unordered_map>

#include <frit/creation.hpp>
#include <frit/elementwise.hpp>
#include <frit/evaluation.hpp>
#include <frit/indexing.hpp>
#include <frit/order.hpp>
#include <frit/random.hpp>
#include <frit/reductions.hpp>
#include <frit/scans.hpp>

#include "engine/core/build.hpp"
#include "engine/core/shape.hpp"
#include "ir/error.hpp"
#include "runtime/checkpoints.hpp"
#include "runtime/counted.hpp"

// Random choices and orders.
namespace frit::random {
namespace {

using namespace engine;

// When under one position in this many is wanted, a table of the moved ones beats a list of all.
constexpr std::int64_t sparse_ratio = 32;
constexpr std::int64_t prefetch_distance = 16;

Tensor checked_probabilities(const Tensor& given, std::int64_t count) {
  if (given.shape() != Shape{count} || is_complex(given.dtype())) {
    fail("choice: p must hold {} real numbers, one for each item, and is {} of shape {}", count,
         name(given.dtype()), to_string(given.shape()));
  }
  Tensor p = with_dtype(given, float64);
  if (any(p < 0)) {
    fail("choice: a probability cannot be negative");
  }
  // The square root of the dtype's rounding error, as in NumPy.
  const double tolerance = is_narrow_float(given.dtype()) ? 3e-2
                           : given.dtype() == float32     ? 3.5e-4
                                                          : 1.5e-8;
  if (const double total = sum(p).item<double>(); !(std::abs(total - 1) <= tolerance)) {
    fail("choice: the probabilities sum to {}, and not to 1", total);
  }
  return p;
}

/// Fisher and Yates's shuffle, for as many steps as there are partners: step `i` takes what is at
/// place `partners[i]`, and leaves there what was at place `i`. The partners become the result.
void shuffle_densely(std::span<std::int64_t> partners, std::int64_t count) {
  const Tensor memory = arange(count);
  auto* places = memory.data<std::int64_t>();
  runtime::Checkpoints checkpoints;
  for (std::int64_t step = 0; step < std::ssize(partners); ++step) {
    if (step + prefetch_distance < std::ssize(partners)) {
      __builtin_prefetch(places + partners[step + prefetch_distance]);
    }
    partners[step] = std::exchange(places[partners[step]], std::int64_t{places[step]});
    checkpoints.after();
  }
}

void shuffle_sparsely(std::span<std::int64_t> partners) {
  using Allocator = runtime::CountedAllocator<std::pair<const std::int64_t, std::int64_t>>;
  std::unordered_map<std::int64_t, std::int64_t, std::hash<std::int64_t>, std::equal_to<>,
                     Allocator>
      moved(2 * partners.size());
  runtime::Checkpoints checkpoints;
  const auto place = [&](std::int64_t position) -> std::int64_t& {
    return moved.try_emplace(position, position).first->second;
  };
  for (std::int64_t step = 0; step < std::ssize(partners); ++step) {
    partners[step] = std::exchange(place(partners[step]), std::int64_t{place(step)});
    checkpoints.after();
  }
}

}  // namespace

Tensor Generator::distinct(std::int64_t count, std::int64_t wanted) {
  Tensor result = integers(arange(wanted), count);
  const std::span partners(result.data<std::int64_t>(), wanted);
  if (wanted < count / sparse_ratio) {
    shuffle_sparsely(partners);
  } else {
    shuffle_densely(partners, count);
  }
  return result;
}

Tensor Generator::choice(std::int64_t count, const Shape& size, const ChoiceOptions& options) {
  const std::int64_t wanted = checked_size(size);
  if (count < 0 || (count == 0 && wanted > 0)) {
    fail("choice: there is nothing to choose from");
  }
  if (!options.replace && wanted > count) {
    fail("choice: cannot take {} of {} items without replacement", wanted, count);
  }
  if (!options.p) {
    return options.replace ? integers(0, count, size) : reshape(distinct(count, wanted), size);
  }

  const Tensor p = checked_probabilities(*options.p, count);
  if (options.replace) {
    const Tensor running = cumsum(p);
    eval(running);
    return searchsorted(running / running(-1), random(size), Side::right);
  }
  if (const auto possible = count_nonzero(p).item<std::int64_t>(); wanted > possible) {
    fail("choice: cannot take {} items when {} have a non-zero probability", wanted, possible);
  }
  // Each item arrives after an exponential wait at its own rate, and the first to arrive are taken.
  // Logarithms keep the waits of the least likely items finite.
  Tensor waits = where(p > 0, log(standard_exponential({count})) - log(p), INFINITY);
  return reshape(argsort(std::move(waits))(slice(_, wanted)).copy(), size);
}

Tensor Generator::choice(Tensor items, const Shape& size, const ChoiceOptions& options) {
  const int axis = checked_axis("choice", options.axis, items.ndim());
  Tensor positions = choice(items.shape(axis), size, options);
  return take(std::move(items), std::move(positions), axis);
}

Tensor Generator::permutation(std::int64_t count) {
  count = std::max<std::int64_t>(count, 0);
  return distinct(count, count);
}

Tensor Generator::permutation(Tensor x, int axis) {
  axis = checked_axis("permutation", axis, x.ndim());
  Tensor order = permutation(x.shape(axis));
  return take(std::move(x), std::move(order), axis);
}

void Generator::shuffle(const Tensor& x, int axis) {
  x.assign(permutation(x, checked_axis("shuffle", axis, x.ndim())));
}

}  // namespace frit::random
