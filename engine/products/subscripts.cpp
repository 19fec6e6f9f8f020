#include "engine/products/subscripts.hpp"

#include <algorithm>
#include <map>
#include <string>

#include "engine/core/shape.hpp"
#include "ir/error.hpp"

namespace frit::engine {
namespace {

constexpr std::string_view dots = "...";
constexpr std::string_view arrow = "->";

bool is_letter(char character) {
  return (character >= 'a' && character <= 'z') || (character >= 'A' && character <= 'Z');
}

/// The labels of one term, whose ellipsis, if it has one, stands for `unnamed` axes.
Dims labels_of(std::string_view term, int unnamed) {
  const std::size_t ellipsis_at = term.find(dots);
  Dims labels;
  for (std::size_t at = 0; at < term.size(); ++at) {
    if (at == ellipsis_at) {
      for (int label = -unnamed; label < 0; ++label) {
        labels.push_back(label);
      }
      at += dots.size() - 1;
    } else if (is_letter(term[at])) {
      labels.push_back(term[at]);
    } else {
      fail("einsum: the subscripts '{}' may hold only letters and one ellipsis", term);
    }
  }
  return labels;
}

}  // namespace

Subscripts parse_subscripts(std::string_view text, std::span<const Tensor> operands) {
  std::string compact(text);
  std::erase(compact, ' ');
  const std::size_t arrow_at = compact.find(arrow);
  std::string_view inputs = std::string_view(compact).substr(0, arrow_at);
  if (const auto terms = std::ranges::count(inputs, ',') + 1; terms != std::ssize(operands)) {
    fail("einsum: '{}' has subscripts for {} operands, and {} were given", text, terms,
         operands.size());
  }

  Subscripts subscripts;
  std::map<std::int64_t, int> uses;
  for (const Tensor& operand : operands) {
    const std::string_view term = inputs.substr(0, inputs.find(','));
    inputs.remove_prefix(std::min(term.size() + 1, inputs.size()));
    const Dims labels = labels_of(term, operand.ndim() - std::ranges::count_if(term, is_letter));
    if (labels.size() != operand.ndim()) {
      fail("einsum: the subscripts '{}' do not match the shape {}", term,
           to_string(operand.shape()));
    }
    for (const std::int64_t label : labels) {
      ++uses[label];
    }
    subscripts.operands.push_back(labels);
  }

  if (arrow_at == std::string::npos) {
    for (const auto& [label, count] : uses) {
      if (label < 0 || count == 1) {
        subscripts.result.push_back(label);
      }
    }
    return subscripts;
  }
  const int unnamed = std::distance(uses.begin(), uses.lower_bound(0));
  subscripts.result = labels_of(compact.substr(arrow_at + arrow.size()), unnamed);
  if (unnamed > 0 && !contains(subscripts.result, -1)) {
    fail("einsum: the output of '{}' needs an ellipsis, as the inputs have one", text);
  }
  for (const std::int64_t label : subscripts.result) {
    if (!uses.contains(label) || std::ranges::count(subscripts.result, label) > 1) {
      fail("einsum: the output's subscript '{}' must be in an input, and only once in the output",
           static_cast<char>(label));
    }
  }
  return subscripts;
}

}  // namespace frit::engine
