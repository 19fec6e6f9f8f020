#include <algorithm>
#include <cctype>
#include <filesystem>
#include <sstream>

#include <frit/benchmark.hpp>
#include <frit/complex.hpp>
#include <frit/creation.hpp>
#include <frit/dtypes.hpp>
#include <frit/elementwise.hpp>
#include <frit/io.hpp>
#include <frit/language.hpp>
#include <frit/views.hpp>

#include "engine/language/values/convert.hpp"
#include "ir/error.hpp"
#include "runtime/host.hpp"

namespace frit::bench {
namespace {

enum class Layout : std::uint8_t { c, fortran, reversed, stepped, unaligned };

/// A random array. The extents and the distribution are text in frit's language.
struct Recipe {
  DType dtype = float64;
  std::string extents;
  std::string distribution;  // a call without its closing bracket
  Layout layout = Layout::c;
  std::uint32_t seed = 0;
};

std::string_view trimmed(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(' '), text.size()));
  return text.substr(0, text.find_last_not_of(' ') + 1);
}

/// Removes and returns the text before `position`, and drops the character there.
std::string_view take_until(std::string_view& text, std::size_t position) {
  const std::string_view taken = text.substr(0, position);
  text = trimmed(text.substr(position + 1));
  return trimmed(taken);
}

bool is_identifier(std::string_view word) {
  return !word.empty() && std::isdigit(static_cast<unsigned char>(word[0])) == 0 &&
         std::ranges::all_of(word,
                             [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; });
}

Recipe parse_recipe(std::string_view text) {
  Recipe recipe{language::to<DType>(std::string(take_until(text, text.find('['))))};
  if (text.find(']') == std::string_view::npos) {
    fail("the shape has no closing bracket");
  }
  recipe.extents = take_until(text, text.find(']'));
  if (text.find('(') != std::string_view::npos) {
    if (text.find(')') == std::string_view::npos) {
      fail("the distribution has no closing bracket");
    }
    recipe.distribution = take_until(text, text.rfind(')'));
  } else {
    recipe.distribution = is_inexact(recipe.dtype) ? "uniform(0, 1"
                          : recipe.dtype == bool_  ? "integers(0, 2"
                                                   : "integers(0, 100";
  }
  if (!text.empty()) {
    recipe.layout = language::chosen<Layout>("layout", std::string(text),
                                             {{"c", Layout::c},
                                              {"fortran", Layout::fortran},
                                              {"reversed", Layout::reversed},
                                              {"stepped", Layout::stepped},
                                              {"unaligned", Layout::unaligned}});
  }
  return recipe;
}

Tensor empty_in(Layout layout, const Shape& shape, DType dtype) {
  const std::int64_t size = shape.product();
  switch (layout) {
    case Layout::fortran: {
      Shape backwards = shape;
      std::ranges::reverse(backwards);
      return transpose(empty(backwards, dtype));
    }
    case Layout::reversed: return flip(empty(shape, dtype));
    case Layout::stepped: return reshape(empty({2 * size}, dtype)(slice(_, _, 2)), shape);
    case Layout::unaligned: return reshape(empty({size + 1}, dtype)(slice(1, _)), shape);
    case Layout::c: break;
  }
  return empty(shape, dtype);
}

Tensor draw(const Recipe& recipe, std::int64_t size) {
  std::ostringstream ignored;
  Interpreter interpreter(ignored);
  interpreter.set("n", size);
  interpreter.run(fmt::format("generator = random.default_rng({})", recipe.seed));
  interpreter.run(fmt::format("shape = [{}]", recipe.extents), {.name = "<shape>"});
  const std::string_view separator = recipe.distribution.ends_with('(') ? "" : ", ";
  const auto next_values = [&] {
    interpreter.run(fmt::format("x = generator.{}{}size=shape)", recipe.distribution, separator),
                    {.name = "<distribution>"});
    return interpreter.get("x");
  };

  Tensor values = next_values();
  // The check that variants agree keeps a copy, and there are results too.
  const std::int64_t most_bytes = runtime::usable_memory_bytes() / 4;
  if (values.size() > most_bytes / itemsize(recipe.dtype)) {
    fail("an input may take a quarter of memory, {} bytes, and the shape {} takes more", most_bytes,
         to_string(values.shape()));
  }
  if (is_complex(recipe.dtype)) {
    values = make_complex(std::move(values), next_values());
  }
  Tensor result = empty_in(recipe.layout, values.shape(), recipe.dtype);
  result.assign(astype(std::move(values), recipe.dtype));
  return result;
}

}  // namespace

Input parse_input(std::string_view description) {
  std::string_view text = description;
  const std::size_t sign = text.find('=');
  const std::string name(sign == std::string_view::npos ? "" : take_until(text, sign));
  if (!is_identifier(name) || text.empty()) {
    fail("an input is written as x=float32[n,1000] or x=data.npy, not as '{}'", description);
  }
  const std::size_t bracket = text.find('[');
  std::error_code ignored;
  const bool is_file = bracket == std::string_view::npos
                           ? !language::dtype_named_by(std::string(text))
                           : !is_identifier(trimmed(text.substr(0, bracket))) ||
                                 std::filesystem::exists(text, ignored);
  if (is_file) {  // read into memory like any other array's, since mapped pages are slower
    return {name, [path = std::string(text)](std::int64_t /*size*/) {
              return load(path, {.may_map = false});
            }};
  }
  try {
    if (bracket == std::string_view::npos) {
      fail("it needs a shape, as in {}[n]", text);
    }
    Recipe recipe = parse_recipe(text);
    for (const unsigned char letter : name) {  // so that no two inputs are equal
      recipe.seed = recipe.seed * 257 + letter;
    }
    return {name, [recipe](std::int64_t size) { return draw(recipe, size); }};
  } catch (const Error& error) {
    fail("input '{}': {}", name, error.what());
  }
}

}  // namespace frit::bench
