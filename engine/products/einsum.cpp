#include <algorithm>
#include <limits>
#include <map>

#include <frit/products.hpp>
#include <frit/views.hpp>

#include "engine/core/build.hpp"
#include "engine/core/shape.hpp"
#include "engine/products/contraction.hpp"
#include "engine/products/subscripts.hpp"
#include "engine/reductions/reducing.hpp"
#include "ir/error.hpp"

namespace frit {
namespace {

using namespace engine;

/// A factor of the product, with a label for each axis.
struct Term {
  Tensor tensor;
  Dims labels;

  /// A view with one axis for each of the wanted labels: of extent 1 where the term lacks the
  /// label, and along the diagonal where it has it twice.
  Tensor along(const Dims& wanted) && {
    Shape shape = Dims::filled(wanted.size(), 1);
    Dims strides = Dims::filled(wanted.size(), 0);
    for (int axis = 0; axis < labels.size(); ++axis) {
      const auto* place = std::ranges::find(wanted, labels[axis]);
      if (place != wanted.end()) {
        shape[place - wanted.begin()] = tensor.shape(axis);
        strides[place - wanted.begin()] += tensor.strides()[axis];
      }
    }
    return Handle::restride(std::move(tensor), shape, strides);
  }
};

/// Multiplies the terms two at a time, and sums over each label as soon as nothing else needs it.
class Summation {
public:
  explicit Summation(Dims result) : result_(std::move(result)) {}

  void add(Tensor tensor, const Dims& labels) {
    Dims varying;  // an axis of extent 1 broadcasts, so it is as good as absent
    for (int axis = 0; axis < labels.size(); ++axis) {
      const std::int64_t label = labels[axis];
      const std::int64_t extent = tensor.shape(axis);
      require_equal(label, tensor.shape(std::ranges::find(labels, label) - labels.begin()), extent);
      if (extent != 1 && !contains(varying, label)) {
        require_equal(label, extents_.try_emplace(label, extent).first->second, extent);
        varying.push_back(label);
      }
    }
    terms_.push_back({Term{std::move(tensor), labels}.along(varying), varying});
  }

  Tensor finish() && {
    for (Term& term : terms_) {
      const auto [kept, summed] = split(term, term);
      const Dims axes = axes_from(kept.size(), summed.size());
      term = {sum_in_dtype(std::move(term).along(joined({kept, summed})), axes), kept};
    }
    while (terms_.size() > 1) {
      const auto [first, second] = cheapest_pair();
      const auto [kept, summed] = split(*first, *second);
      const Dims labels = joined({kept, summed});
      *first = {contract(std::move(*first).along(labels), std::move(*second).along(labels),
                         summed.size()),
                kept};
      terms_.erase(second);
    }
    return std::move(terms_.front()).along(result_);
  }

private:
  using Place = std::vector<Term>::iterator;

  static void require_equal(std::int64_t label, std::int64_t extent, std::int64_t other) {
    if (extent != other) {
      fail("einsum: the subscript '{}' stands for axes of {} and of {} elements",
           label < 0 ? "..." : std::string(1, static_cast<char>(label)), extent, other);
    }
  }

  /// The labels of two terms that the result or another term needs, and then those to sum over.
  std::pair<Dims, Dims> split(const Term& a, const Term& b) const {
    Dims kept;
    Dims summed;
    // The result's labels come first, so that the last product is laid out as the result is.
    for (const std::int64_t label : joined({result_, a.labels, b.labels})) {
      if ((contains(a.labels, label) || contains(b.labels, label)) && !contains(kept, label) &&
          !contains(summed, label)) {
        const bool is_needed =
            contains(result_, label) || std::ranges::any_of(terms_, [&](const Term& other) {
              return &other != &a && &other != &b && contains(other.labels, label);
            });
        (is_needed ? kept : summed).push_back(label);
      }
    }
    return {kept, summed};
  }

  double size_of(const Dims& labels) const {
    double size = 1;
    for (const std::int64_t label : labels) {
      size *= extents_.at(label);
    }
    return size;
  }

  /// Greedily: terms that share a label before an outer product, and then the pair that takes the
  /// fewest multiplications.
  std::pair<Place, Place> cheapest_pair() {
    std::pair<Place, Place> best{terms_.begin(), terms_.begin() + 1};
    std::pair least{true, std::numeric_limits<double>::infinity()};
    for (auto first = terms_.begin(); first != terms_.end(); ++first) {
      for (auto second = first + 1; second != terms_.end(); ++second) {
        const auto [kept, summed] = split(*first, *second);
        const bool is_outer =
            kept.size() + summed.size() == first->labels.size() + second->labels.size();
        const std::pair cost{is_outer, size_of(kept) * size_of(summed)};
        if (cost < least) {
          least = cost;
          best = {first, second};
        }
      }
    }
    return best;
  }

  Dims result_;
  std::vector<Term> terms_;
  std::map<std::int64_t, std::int64_t> extents_;
};

}  // namespace

Tensor einsum(std::string_view subscripts, std::vector<Tensor> operands) {
  constexpr std::size_t most_operands = 64;  // as in NumPy; choosing their order takes cubic time
  if (operands.size() > most_operands) {
    fail("einsum takes at most {} operands, and {} were given", most_operands, operands.size());
  }
  const Subscripts labels = parse_subscripts(subscripts, operands);
  DType dtype = operands.front().dtype();
  for (const Tensor& operand : operands) {
    dtype = promote_types(dtype, operand.dtype());
  }
  // A lone operand keeps its dtype, so that its transpose or diagonal is a view.
  const DType working = operands.size() == 1 ? dtype : accumulating_dtype(dtype);
  Summation summation(labels.result);
  for (std::size_t operand = 0; operand < operands.size(); ++operand) {
    summation.add(with_dtype(std::move(operands[operand]), working), labels.operands[operand]);
  }
  return with_dtype(std::move(summation).finish(), dtype);
}

}  // namespace frit
