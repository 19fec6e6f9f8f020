#include "engine/language/functions/description.hpp"

#include <array>
#include <cmath>

#include <frit/creation.hpp>
#include <frit/elementwise.hpp>
#include <frit/evaluation.hpp>
#include <frit/folds.hpp>
#include <frit/table.hpp>

#include "engine/language/values/convert.hpp"
#include "ir/error.hpp"

namespace frit::language {
namespace {

constexpr std::array statistic_names{"count", "nans", "min", "max", "mean", "std"};
constexpr std::size_t counts = 2;  // the first ones, which are integers
using Statistics = std::array<Tensor, statistic_names.size()>;

/// `nanstd` in one pass, by Chan's merging of counts, means and sums of squares. A mean is held as
/// its offset from one of its elements, so that a large one does not swamp the spread.
Tensor deviation(const Tensor& x, const Axes& axes) {
  const Fold fold{
      .start = {0.0, 0.0, 0.0, 0.0},
      .map =
          [](Tensor element) {
            const Tensor origin = where(isnan(element), 0.0, element);
            return std::tuple(where(isnan(element), 0.0, 1.0), origin, 0.0, origin * 0.0);
          },
      .combine =
          [](Tensor count, Tensor origin, Tensor offset, Tensor squares, Tensor next_count,
             Tensor next_origin, Tensor next_offset, Tensor next_squares) {
            const Tensor total = count + next_count;
            const Tensor gap = (next_origin - origin) + (next_offset - offset);
            const Tensor shift = gap * (next_count / maximum(total, 1.0));
            return std::tuple(total, where(count > 0, origin, next_origin),
                              where(count > 0, offset + shift, next_offset),
                              squares + next_squares + shift * (gap * count));
          },
      .finish = [](Tensor count, Tensor, Tensor, Tensor squares) { return sqrt(squares / count); },
      .commutative = true};
  return reduce(fold, astype(x, float64), axes);
}

Statistics statistics_of(const Tensor& x, const Axes& axes) {
  if (is_complex(x.dtype())) {
    fail("describe takes real numbers; give it abs(x), real(x) or imag(x)");
  }
  const Tensor nans = count_nonzero(isnan(x), axes);
  const Tensor mean = nanmean(x, axes);
  const bool is_empty = x.size() == 0;  // then the mean is NaN, and so are the extremes
  Statistics results{
      x.size() / std::max<std::int64_t>(nans.size(), 1) - nans,
      nans,
      is_empty ? mean : nanmin(x, axes),
      is_empty ? mean : nanmax(x, axes),
      mean,
      is_float(x.dtype()) ? astype(deviation(x, axes), x.dtype()) : frit::std(x, axes)};
  eval(results);
  return results;
}

/// A row for each column of numbers.
Table describe_columns(const Table& table) {
  std::vector<std::string> names;
  std::array<std::vector<double>, statistic_names.size()> values;
  for (const auto& [name, column] : table.entries()) {
    if (const Tensor* numbers = std::get_if<Tensor>(&column)) {
      names.push_back(name);
      const Statistics results = statistics_of(*numbers, {});
      for (std::size_t place = 0; place < results.size(); ++place) {
        values[place].push_back(results[place].item<double>());
      }
    }
  }
  Table description{{"column", TextColumn(names)}};
  for (std::size_t place = 0; place < values.size(); ++place) {
    description.set(statistic_names[place],
                    asarray(array(values[place]), place < counts ? int64 : float64));
  }
  return description;
}

}  // namespace

Value describe(Value x, const Axes& axes) {
  if (const Table* table = x.get<Table>(); table != nullptr && !axes.listed()) {
    return share(describe_columns(*table));
  }
  const Statistics results = statistics_of(to<Tensor>(std::move(x)), axes);
  std::vector<std::pair<std::string, Value>> fields;
  for (std::size_t place = 0; place < results.size(); ++place) {
    const Tensor& result = results[place];
    fields.emplace_back(statistic_names[place], result.ndim() == 0 ? scalar(result) : result);
  }
  return named_tuple("description", std::move(fields));
}

}  // namespace frit::language
