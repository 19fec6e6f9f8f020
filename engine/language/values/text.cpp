#include "engine/language/values/text.hpp"

#include <fmt/core.h>

#include <frit/io.hpp>

#include "engine/io/number_text.hpp"
#include "engine/io/print.hpp"
#include "engine/language/values/dict.hpp"
#include "engine/language/values/function.hpp"

namespace frit::language {
namespace {

std::string quoted(const std::string& text) {
  constexpr std::string_view specials = "\n\r\t\\";
  constexpr std::string_view letters = "nrt\\";
  const bool needs_double =
      text.find('\'') != std::string::npos && text.find('"') == std::string::npos;
  const char quote = needs_double ? '"' : '\'';
  std::string result(1, quote);
  for (const char character : text) {
    const std::size_t special = specials.find(character);
    if (special != std::string_view::npos || character == quote) {
      result += {'\\', character == quote ? quote : letters[special]};
    } else if (static_cast<unsigned char>(character) < ' ' || character == '\x7f') {
      result += fmt::format("\\x{:02x}", int{character});
    } else {
      result += character;
    }
  }
  return result + quote;
}

std::string bound_text(std::optional<std::int64_t> bound) {
  return bound ? std::to_string(*bound) : "None";
}

std::string nested_repr(const Value& value, int nesting);

std::string sequence_repr(const Sequence& sequence, int nesting) {
  std::string text;
  for (const Value& item : sequence.items) {
    text += (text.empty() ? "" : ", ") + nested_repr(item, nesting);
    check_length(std::ssize(text));
  }
  if (!sequence.is_tuple) {
    return fmt::format("[{}]", text);
  }
  return fmt::format("({}{})", text, sequence.items.size() == 1 ? "," : "");
}

std::string dict_repr(const Dict& dict, int nesting) {
  std::string text;
  for (const Dict::Entry& entry : dict.entries()) {
    text += fmt::format("{}{}: {}", text.empty() ? "" : ", ", repr(entry[0]),
                        nested_repr(entry[1], nesting));
    check_length(std::ssize(text));
  }
  return "{" + text + "}";
}

std::string record_repr(const Record& record) {
  std::string text;
  for (const auto& [field, value] : record.fields) {
    text += fmt::format("{}{}={}", text.empty() ? "" : ", ", field, str(value));
  }
  return fmt::format("{}({})", record.type_name, text);
}

std::string nested_repr(const Value& value, int nesting) {
  if (const Integer* number = value.get<Integer>()) {
    return fmt::format("{}", *number);
  }
  if (const double* real = value.get<double>()) {
    return io::number_text(*real);
  }
  if (const Complex* number = value.get<Complex>()) {
    return io::complex_text(number->real, number->imaginary);
  }
  if (const bool* flag = value.get<bool>()) {
    return io::number_text(*flag);
  }
  if (const std::string* text = value.get<std::string>()) {
    return quoted(*text);
  }
  if (const Tensor* tensor = value.get<Tensor>()) {
    return io::repr(*tensor);
  }
  if (const Sequence* sequence = value.get<Sequence>()) {
    return sequence_repr(*sequence, deeper(nesting));
  }
  if (const Table* table = value.get<Table>()) {
    return frit::to_string(*table);
  }
  if (const TextColumn* column = value.get<TextColumn>()) {
    return frit::to_string(*column);
  }
  if (const Dict* dict = value.get<Dict>()) {
    return dict_repr(*dict, deeper(nesting));
  }
  if (const DType* dtype = value.get<DType>()) {
    return fmt::format("dtype('{}')", name(*dtype));
  }
  if (const Range* range = value.get<Range>()) {
    return fmt::format("range({}, {}{})", range->start, range->stop,
                       range->step == 1 ? "" : fmt::format(", {}", range->step));
  }
  if (const Slice* bounds = value.get<Slice>()) {
    return fmt::format("slice({}, {}, {})", bound_text(bounds->start), bound_text(bounds->stop),
                       bounds->step == 1 ? "None" : bound_text(bounds->step));
  }
  if (const Record* record = value.get<Record>()) {
    return record_repr(*record);
  }
  if (const Builtin* function = value.get<Builtin>()) {
    return fmt::format("<function {}>", function->signature.function);
  }
  if (const Closure* closure = value.get<Closure>()) {
    return fmt::format("<function {}>", closure->signature.function);
  }
  if (const Module* module = value.get<Module>()) {
    return fmt::format("<module '{}'>", module->name);
  }
  if (value.is<None>() || value.is<Ellipsis>()) {
    return value.is<None>() ? "None" : "Ellipsis";
  }
  return fmt::format("<{}>", value.type_name());
}

}  // namespace

std::string repr(const Value& value) {
  return nested_repr(value, 0);
}

std::string str(const Value& value) {
  if (const std::string* text = value.get<std::string>()) {
    return *text;
  }
  if (const Tensor* tensor = value.get<Tensor>()) {
    return frit::to_string(*tensor);
  }
  if (const DType* dtype = value.get<DType>()) {
    return std::string(name(*dtype));
  }
  return repr(value);
}

}  // namespace frit::language
