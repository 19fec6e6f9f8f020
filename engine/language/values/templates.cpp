#include "engine/language/values/templates.hpp"

#include <algorithm>

#include "engine/language/values/convert.hpp"
#include "engine/language/values/dict.hpp"
#include "engine/language/values/format_spec.hpp"
#include "engine/language/values/numbers.hpp"
#include "engine/language/values/subscript.hpp"
#include "engine/language/values/text.hpp"
#include "ir/error.hpp"

namespace frit::language {
namespace {

constexpr auto npos = std::string_view::npos;

std::string_view take(std::string_view& text, std::size_t count) {
  return std::exchange(text, text.substr(count)).substr(0, count);
}

/// Where the first of the `stops` is that no bracket encloses, nor in an expression any quote.
std::size_t find_end(std::string_view text, std::string_view stops, bool is_expression) {
  const std::string_view openers = is_expression ? "([{" : "{";
  const std::string_view closers = is_expression ? ")]}" : "}";
  int depth = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (depth == 0 && stops.find(text[at]) != npos && !text.substr(at).starts_with("!=")) {
      return at;
    }
    if (is_expression && (text[at] == '"' || text[at] == '\'')) {
      at = std::min(text.find(text[at], at + 1), text.size());
    } else {
      depth += (openers.find(text[at]) != npos ? 1 : 0) - (closers.find(text[at]) != npos ? 1 : 0);
    }
  }
  fail("a '{{' in a format is never closed; '{{{{' stands for the brace itself");
}

/// Takes what follows an opening brace.
void take_value(std::string_view& text, Field& field) {
  field.has_value = true;
  field.source = take(text, find_end(text, "!:}", true));
  if (take_one_of(text, "!") != 0) {
    field.conversion = take_one_of(text, "rs");
    if (field.conversion == 0 || !(text.starts_with(':') || text.starts_with('}'))) {
      fail("a conversion in a format must be !r or !s");
    }
  }
  take_one_of(text, ":");
  field.spec = take(text, find_end(text, "}", false));
  text.remove_prefix(1);
}

void append(std::string& text, std::string_view more) {
  check_length(std::ssize(text) + std::ssize(more));
  text += more;
}

class BraceFiller {
public:
  BraceFiller(const Values& values, const Dict& named) : values_(values), named_(named) {}

  std::string fill(std::string_view text, int nesting) {
    std::string result;
    for (const Field& field : fields_of(text)) {
      append(result, field.text);
      if (field.has_value) {
        const Value value = value_for(field.source);
        append(result, filled_field(value, field.conversion, fill(field.spec, deeper(nesting))));
      }
    }
    return result;
  }

private:
  /// An argument, and any `[key]` after it.
  Value value_for(std::string_view source) {
    Value value = argument(take(source, std::min(source.find('['), source.size())));
    while (take_one_of(source, "[") != 0 && source.find(']') != npos) {
      const std::string_view key = take(source, source.find(']'));
      std::string_view rest = key;
      const std::optional<int> position = take_count(rest);
      value = get_item(value, position && rest.empty() ? Value(*position) : std::string(key));
      source.remove_prefix(1);
    }
    if (!source.empty()) {
      fail("format cannot read '{}'; an f-string takes any expression", source);
    }
    return value;
  }

  const Value& argument(std::string_view name) {
    std::string_view rest = name;
    const std::optional<int> given = take_count(rest);
    if (rest.empty()) {
      const std::size_t position = given ? *given : next_++;
      if (position >= values_.size()) {
        fail("the format needs more than the {} values given", values_.size());
      }
      return values_[position];
    }
    if (const Value* value = named_.find(std::string(name))) {
      return *value;
    }
    fail("format was not given '{}'; an f-string takes any expression", name);
  }

  const Values& values_;
  const Dict& named_;
  int next_ = 0;
};

class PercentFiller {
public:
  explicit PercentFiller(const Value& values)
      : given_(values), items_(is_tuple(values) ? to<Values>(values) : Values{values}) {}

  std::string fill(std::string_view text) {
    std::string result;
    while (!text.empty()) {
      append(result, take(text, std::min(text.find('%'), text.size())));
      if (take_one_of(text, "%") != 0) {
        append(result, take_one_of(text, "%") != 0 ? "%" : take_field(text));
      }
    }
    if (next_ < items_.size() && !given_.is<Dict>()) {
      fail("the format takes {} values, but was given {}", next_, items_.size());
    }
    return result;
  }

private:
  const Value& next_value() {
    if (next_ == items_.size()) {
      fail("the format needs more than the {} values given", items_.size());
    }
    return items_[next_++];
  }

  /// A star stands for the next value, which may be negative.
  int take_number(std::string_view& text) {
    if (take_one_of(text, "*") == 0) {
      return take_count(text).value_or(0);
    }
    const auto given = to<Integer>(next_value());
    return given < 0 ? -checked_count(-given) : checked_count(given);
  }

  FormatSpec take_spec(std::string_view& text) {
    FormatSpec spec;
    while (const char flag = take_one_of(text, "-+ #0")) {
      spec.align = flag == '-' ? '<' : spec.align;
      spec.sign = flag == '+' || (flag == ' ' && spec.sign == 0) ? flag : spec.sign;
      spec.is_alternate = spec.is_alternate || flag == '#';
      spec.pads_with_zeros = spec.pads_with_zeros || flag == '0';
    }
    const int width = take_number(text);
    spec.width = std::abs(width);
    spec.align = width < 0 ? '<' : spec.align;
    spec.pads_with_zeros = spec.pads_with_zeros && spec.align == 0;
    if (take_one_of(text, ".") != 0) {
      spec.precision = std::max(take_number(text), 0);
    }
    take_one_of(text, "hlL");
    spec.type = take_one_of(text, "diuoxXeEfFgGcrs");
    if (spec.type == 0) {
      fail("a % in a format must lead to a code such as d, f or s; %% stands for the sign itself");
    }
    return spec;
  }

  /// Takes what follows a percent sign.
  std::string take_field(std::string_view& text) {
    std::optional<Value> named;
    if (const std::size_t end = text.starts_with('(') ? text.find(')') : npos; end != npos) {
      named = get_item(given_, std::string(take(text, end + 1).substr(1, end - 1)));
    }
    FormatSpec spec = take_spec(text);
    const Value& value = named ? *named : next_value();
    if (spec.type == 'r' || spec.type == 's' || (spec.type == 'c' && value.is<std::string>())) {
      return formatted(spec.type == 'r' ? repr(value) : str(value),
                       {.align = spec.align != 0 ? spec.align : '>',
                        .width = spec.width,
                        .precision = spec.precision});
    }
    Value number = to_number(value);
    if (std::string_view("diu").find(spec.type) != npos) {
      spec.type = 'd';
      number = number.is<double>() ? truncate(real_number(number)) : to<Integer>(number);
    }
    if (spec.precision && std::string_view("doxX").find(spec.type) != npos) {
      return with_least_digits(number, spec);
    }
    return formatted(number, spec);
  }

  /// `%.3d`, which `format` has no spec for.
  static std::string with_least_digits(const Value& number, FormatSpec spec) {
    const int digits = *std::exchange(spec.precision, std::nullopt);
    FormatSpec inner = spec;
    inner.align = '=';
    inner.pads_with_zeros = true;
    const bool has_sign = spec.sign != 0 || to<Integer>(number) < 0;
    inner.width =
        std::max(spec.pads_with_zeros ? spec.width : 0,
                 digits + (has_sign ? 1 : 0) + (spec.is_alternate && spec.type != 'd' ? 2 : 0));
    return formatted(formatted(number, inner),
                     {.align = spec.align != 0 ? spec.align : '>', .width = spec.width});
  }

  const Value& given_;
  Values items_;
  std::size_t next_ = 0;
};

}  // namespace

std::vector<Field> fields_of(std::string_view text) {
  std::vector<Field> fields;
  while (!text.empty()) {
    Field& field = fields.emplace_back();
    const std::size_t brace = std::min(text.find_first_of("{}"), text.size());
    if (brace + 1 < text.size() && text[brace + 1] == text[brace]) {
      field.text = take(text, brace + 2).substr(0, brace + 1);
      continue;
    }
    field.text = take(text, brace);
    if (text.starts_with('}')) {
      fail("a '}}' in a format closes nothing; '}}}}' stands for the brace itself");
    }
    if (take_one_of(text, "{") != 0) {
      take_value(text, field);
    }
  }
  return fields;
}

std::string filled_field(const Value& value, char conversion, std::string_view spec) {
  return formatted(conversion == 'r' ? repr(value) : conversion == 's' ? str(value) : value, spec);
}

std::string fill_braces(std::string_view text, const Values& values, const Dict& named) {
  return BraceFiller(values, named).fill(text, 0);
}

std::string fill_percents(std::string_view text, const Value& values) {
  return PercentFiller(values).fill(text);
}

}  // namespace frit::language
