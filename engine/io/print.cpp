#include "engine/io/print.hpp"

#include <numeric>
#include <ostream>
#include <vector>

#include <frit/complex.hpp>
#include <frit/elementwise.hpp>
#include <frit/evaluation.hpp>
#include <frit/io.hpp>

#include "engine/core/evaluate.hpp"
#include "engine/io/number_text.hpp"
#include "engine/io/print_options.hpp"
#include "ir/error.hpp"
#include "ir/float_mode.hpp"

namespace frit {
namespace {

constexpr std::int64_t most_shown = 2'000'000;

using io::print_options;

std::int64_t edge() {
  return print_options().edgeitems;
}

std::size_t line_width() {
  return print_options().linewidth;
}

bool is_abridged(const Tensor& x, int axis) {
  return x.size() > print_options().threshold && x.shape(axis) > 2 * edge();
}

std::int64_t shown_extent(const Tensor& x, int axis) {
  return is_abridged(x, axis) ? 2 * edge() : x.shape(axis);
}

// Evaluated blocks of `x`, one for each choice of an end of every abridged axis, in C order.
std::vector<Tensor> corners_of(const Tensor& x) {
  std::vector<Tensor> corners{x};
  for (int axis = 0; axis < x.ndim(); ++axis) {
    if (is_abridged(x, axis)) {
      std::vector<Index> indices(axis + 1, Slice{});
      for (const Tensor& corner : std::exchange(corners, {})) {
        for (const Slice end : {slice(_, edge()), slice(-edge(), _)}) {
          indices.back() = end;
          corners.push_back(index(corner, indices));
        }
      }
    }
  }
  const engine::Cell& cell = *engine::Handle::cell(x);
  if (cell.is_traced || (corners.size() == 1 && cell.bytes() <= x.nbytes())) {
    eval(x);  // keeps what is shown in full, and refuses what is traced
  } else if (!x.is_evaluated()) {
    // Evaluating a view would compute all that it looks into, and a cast makes it an array apart.
    std::vector<std::shared_ptr<engine::Cell>> cells;
    for (Tensor& corner : corners) {
      corner = astype(std::move(corner), x.dtype());
      cells.push_back(engine::Handle::cell(corner));
    }
    engine::evaluate_exactly(cells);  // showing an array again is no reason to store it
  }
  return corners;
}

// `position` counts only what is shown.
Scalar shown_element(const Tensor& x, const std::vector<Tensor>& corners, Dims position) {
  std::size_t corner = 0;
  for (int axis = 0; axis < x.ndim(); ++axis) {
    if (is_abridged(x, axis)) {
      corner = 2 * corner + position[axis] / edge();
      position[axis] %= edge();
    }
  }
  const Tensor& block = corners[corner];
  const std::int64_t offset = std::inner_product(position.begin(), position.end(),
                                                 block.strides().begin(), std::int64_t{0});
  const auto* first = static_cast<const std::byte*>(block.raw_data());
  return Scalar::read(x.dtype(), first + offset * itemsize(x.dtype()));
}

// The elements that are shown, in C order.
std::vector<Scalar> shown_elements(const Tensor& x) {
  std::int64_t count = 1;
  for (int axis = 0; axis < x.ndim(); ++axis) {
    count *= shown_extent(x, axis);
  }
  if (count > most_shown) {
    fail("an array of shape {} is too large to print even in part", to_string(x.shape()));
  }
  const std::vector<Tensor> corners = corners_of(x);
  std::vector<Scalar> elements;
  Dims position = Dims::filled(x.ndim(), 0);
  while (std::ssize(elements) < count) {
    elements.push_back(shown_element(x, corners, position));
    for (int axis = x.ndim() - 1; axis >= 0 && ++position[axis] == shown_extent(x, axis); --axis) {
      position[axis] = 0;
    }
  }
  return elements;
}

// Sets the elements out in nested brackets.
class Layout {
public:
  /// `prefix` starts the first line, and `room` is left at the end of each.
  Layout(const Tensor& x, std::string_view prefix, std::string_view comma, std::size_t room)
      : x_(x), comma_(comma), margin_(prefix.size()), width_(line_width() - room), text_(prefix) {}

  std::string text() && {
    if (x_.size() == 0) {
      return text_ + "[]";
    }
    words_ = is_complex(x_.dtype())
                 ? io::aligned_complex_texts(shown_elements(real(x_)), shown_elements(imag(x_)))
                 : io::aligned_texts(shown_elements(x_));
    if (x_.ndim() == 0) {
      return text_ + words_[0].substr(words_[0].find_first_not_of(' '));
    }
    write_axis(0);
    return std::move(text_);
  }

private:
  void write_axis(int axis) {
    const int inner_axes = x_.ndim() - axis - 1;
    const bool has_gap = is_abridged(x_, axis);
    text_ += '[';
    for (std::int64_t item = 0; item < shown_extent(x_, axis) + (has_gap ? 1 : 0); ++item) {
      const bool is_gap = has_gap && item == edge();
      const std::string word = is_gap ? "..." : inner_axes == 0 ? words_[next_word_++] : "";
      if (item > 0) {
        text_ += comma_;
        separate(inner_axes > 0 || fits(word) ? inner_axes : 1, axis);
      }
      text_ += word;
      if (word.empty()) {
        write_axis(axis + 1);
      }
    }
    text_ += ']';
  }

  // Whether the line has room for a space, the word, and every bracket that could close after it.
  bool fits(const std::string& word) const {
    return text_.size() - line_start_ + 1 + word.size() + x_.ndim() <= width_;
  }

  void separate(int line_breaks, int axis) {
    if (line_breaks == 0) {
      text_ += ' ';
      return;
    }
    text_.resize(text_.find_last_not_of(' ') + 1);
    line_start_ = text_.append(line_breaks, '\n').size();
    text_.append(margin_ + axis + 1, ' ');
  }

  const Tensor& x_;
  std::string_view comma_;
  std::size_t margin_;
  std::size_t width_;
  std::string text_;
  std::size_t line_start_ = 0;
  std::vector<std::string> words_;
  std::size_t next_word_ = 0;
};

}  // namespace

std::string to_string(const Tensor& x) {
  const ir::StandardFloats standard;
  if (x.ndim() > 0) {
    return Layout(x, "", "", 0).text();
  }
  return is_complex(x.dtype()) ? io::complex_text(real(x).item(), imag(x).item())
                               : io::number_text(shown_elements(x)[0]);
}

std::ostream& operator<<(std::ostream& stream, const Tensor& x) {
  return stream << to_string(x);
}

std::string io::repr(const Tensor& x, Facts wanted) {
  const DType dtype = x.dtype();
  if (x.is_scalar()) {
    const std::string text = to_string(x);
    return dtype == bool_ ? fmt::format("np.{}_", text)
                          : fmt::format("np.{}{}", name(dtype),
                                        text.starts_with('(') ? text : "(" + text + ")");
  }
  constexpr std::string_view prefix = "array(";
  const std::string text = Layout(x, prefix, ",", 1).text();

  // What the elements do not reveal.
  std::string facts;
  if (wanted == Facts::all || x.size() > print_options().threshold ||
      (x.size() == 0 && x.ndim() > 1)) {
    facts = "shape=" + to_string(x.shape());
  }
  if (wanted == Facts::all || x.size() == 0 ||
      (dtype != float64 && dtype != complex128 && dtype != int64 && dtype != bool_)) {
    facts += fmt::format("{}dtype={}", facts.empty() ? "" : ", ", name(dtype));
  }
  if (facts.empty()) {
    return text + ")";
  }
  const std::string last_line = fmt::format("{}, {})", text.substr(text.rfind('\n') + 1), facts);
  const std::string gap =
      last_line.size() <= line_width() ? " " : "\n" + std::string(prefix.size(), ' ');
  return fmt::format("{},{}{})", text, gap, facts);
}

}  // namespace frit
