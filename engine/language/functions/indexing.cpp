#include <frit/creation.hpp>
#include <frit/elementwise.hpp>
#include <frit/indexing.hpp>
#include <frit/joining.hpp>
#include <frit/reductions.hpp>

#include "engine/core/axis.hpp"
#include "engine/language/library.hpp"
#include "engine/language/values/subscript.hpp"
#include "ir/error.hpp"

namespace frit::language {
namespace {

using Tensors = std::vector<Tensor>;
using MaybeAxis = std::optional<int>;

IndexMode mode_named(const std::string& mode) {
  return chosen<IndexMode>(
      "mode", mode,
      {{"raise", IndexMode::raise}, {"wrap", IndexMode::wrap}, {"clip", IndexMode::clip}});
}

/// A list would be converted to an array, and the change lost.
Tensor destination_of(const Value& value) {
  if (!value.is<Tensor>() || value.get<Tensor>()->is_scalar()) {
    refuse_type(value, "an array to write into");
  }
  return *value.get<Tensor>();
}

Tensor selected(Tensors conditions, Values choices, Operand otherwise) {
  std::vector<Operand> operands;
  operands.reserve(choices.size());
  for (Value& choice : choices) {
    operands.push_back(to<Operand>(std::move(choice)));
  }
  return select(std::move(conditions), std::move(operands), std::move(otherwise));
}

// The condition may be shorter than the axis, which a mask may not.
Tensor compressed(Tensor condition, Tensor a, MaybeAxis axis) {
  engine::require_vector("compress: the condition", condition);
  if (!axis && condition.size() == a.size()) {
    return reshape(std::move(a), -1)(asarray(std::move(condition), bool_));
  }
  return take(std::move(a), flatnonzero(std::move(condition)), axis);
}

Value open_mesh(Tensors vectors) {
  for (Tensor& vector : vectors) {
    if (vector.ndim() != 1) {
      fail("ix_ needs vectors, not shape {}", frit::to_string(vector.shape()));
    }
    if (vector.dtype() == bool_ || vector.size() == 0) {
      vector = flatnonzero(std::move(vector));
    }
  }
  return tuple_of_tensors(meshgrid(std::move(vectors), {.matrix_order = true, .sparse = true}));
}

template <bool IsUpper>
Value triangle_indices(std::int64_t rows, std::int64_t offset,
                       std::optional<std::int64_t> columns) {
  Tensor every = ones({rows, columns.value_or(rows)}, bool_);
  return tuple_of_tensors(nonzero((IsUpper ? triu : tril)(std::move(every), offset)));
}

void copy_to(const Value& destination, Value source, Value mask) {
  const Tensor target = destination_of(destination);
  Operand values = to_operand_for(target.dtype(), std::move(source));
  const DType given =
      values.is_weak() ? where(true, values, target).dtype() : values.tensor()->dtype();
  if (kind(given) > kind(target.dtype())) {
    fail("copyto cannot copy {} into {}", name(given), name(target.dtype()));
  }
  Tensor cast = asarray(std::move(values), target.dtype());
  target.assign(mask.is_identical(true)
                    ? std::move(cast)
                    : where(to<Tensor>(std::move(mask)), std::move(cast), target));
}

Tensor search(Tensor sorted, Operand values, const std::string& side,
              std::optional<Tensor> sorter) {
  return searchsorted(sorter ? take(std::move(sorted), std::move(*sorter), 0) : std::move(sorted),
                      std::move(values),
                      chosen<Side>("side", side, {{"left", Side::left}, {"right", Side::right}}));
}

Value histogram_of(Tensor a, Value bins, const std::optional<Values>& range, bool density,
                   std::optional<Tensor> weights) {
  if (bins.is<std::string>()) {
    fail("frit has no rule to choose bins by; give their number or their edges");
  }
  HistogramOptions options{.density = density, .weights = std::move(weights)};
  if (range) {
    if (range->size() != 2) {
      fail("histogram: the range must be two numbers, not {}", range->size());
    }
    options.range.emplace(to<Operand>(range->front()), to<Operand>(range->back()));
  }
  auto [counts, edges] =
      is_single_number(bins)
          ? histogram(std::move(a), to<std::int64_t>(std::move(bins)), std::move(options))
          : histogram(std::move(a), to<Tensor>(std::move(bins)), std::move(options));
  return tuple_of_tensors({std::move(counts), std::move(edges)});
}

void update_at(const Value& ufunc, const Value& a, Value indices, std::optional<Operand> value) {
  const Builtin* function = ufunc.get<Builtin>();
  const OpInfo* row = function->op;
  if (row == nullptr || row->arity > 2) {
    fail("frit has no {}.at", function->signature.function);
  }
  apply_at(row->op, selection_of(destination_of(a), std::move(indices)), std::move(value));
}

}  // namespace

void add_indexing(Library& library) {
  using enum Role;
  library.add({
      {"take", "a, indices, axis=None, out=None, mode='raise'",
       "the elements at these positions; those out of range raise, wrap or clip",
       [](Tensor a, Tensor indices, MaybeAxis axis, const std::string& mode) {
         return take(std::move(a), std::move(indices), axis, mode_named(mode));
       },
       also_method},
      {"take_along_axis", "arr, indices, axis=-1",
       "from each lane, the elements that the matching lane of indices names", take_along_axis},
      {"put", "a, ind, v, mode='raise'", "writes to positions that count through a in C order",
       [](const Value& a, Tensor indices, Operand values, const std::string& mode) {
         put(destination_of(a), std::move(indices), std::move(values), mode_named(mode));
       },
       also_method},
      {"put_along_axis", "arr, indices, values, axis", "writes where take_along_axis would read",
       [](const Value& a, Tensor indices, Operand values, MaybeAxis axis) {
         put_along_axis(destination_of(a), std::move(indices), std::move(values), axis);
       }},
      {"ufunc.at", "ufunc, a, indices, b=None",
       "updates a[indices] in place, as often as each index occurs: add.at(a, k, 1)", update_at},
      {"copyto", "dst, src, *, where=True", "writes src into dst, where the mask is true", copy_to},
      {"select", "condlist, choicelist, default=0",
       "at each place, the choice of the first condition that holds", selected},
      {"compress", "condition, a, axis=None, out=None",
       "the slices along an axis for which the condition is true", compressed},
      {"nonzero", "a", "the positions of the non-zero elements, a vector for each axis",
       [](Tensor a) { return tuple_of_tensors(nonzero(std::move(a))); }, also_method},
      {"flatnonzero", "a", "the positions of the non-zero elements, in C order", flatnonzero},
      {"argwhere", "a", "the positions of the non-zero elements, a row for each", argwhere},
      {"unravel_index", "indices, shape", "the coordinates of positions in C order",
       [](Tensor indices, const Shape& shape) {
         return tuple_of_tensors(unravel_index(std::move(indices), shape));
       }},
      {"ix_", "*args", "indices that pick every combination of these rows, columns and so on",
       open_mesh},
      {"tril_indices", "n, k=0, m=None", "the positions at and below diagonal k",
       triangle_indices<false>},
      {"triu_indices", "n, k=0, m=None", "the positions at and above diagonal k",
       triangle_indices<true>},
      {"searchsorted", "a, v, side='left', sorter=None",
       "where each of v would go in the sorted vector a", search, also_method},
      {"digitize", "x, bins, right=False", "the bin of each element, given the edges", digitize},
      {"interp", "x, xp, fp, left=None, right=None",
       "the broken line through the points (xp, fp), at x", interp},
      {"isin", "element, test_elements, assume_unique=False, invert=False",
       "whether each element is among the test elements",
       [](Tensor x, Tensor members, bool /*a hint that cannot change the answer*/, bool invert) {
         Tensor found = isin(std::move(x), std::move(members));
         return invert ? ~std::move(found) : std::move(found);
       }},
      {"bincount", "x, weights=None, minlength=0",
       "how often each of 0, 1, 2, ... occurs, or the sum of its weights", bincount},
      {"histogram", "a, bins=10, range=None, density=False, weights=None",
       "the counts and the edges, given a number of equal bins or the edges", histogram_of},
  });
}

}  // namespace frit::language
