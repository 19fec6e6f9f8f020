#include "bindings.hpp"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <filesystem>
#include <set>

#include <frit/io.hpp>

namespace frit::command {
namespace {

[[noreturn]] void refuse(const std::string& cause) {
  throw Error("frit: error: " + cause);
}

std::pair<std::string, std::string> parts_of(const std::string& binding) {
  const std::size_t sign = binding.find('=');
  return {binding.substr(0, sign), binding.substr(sign + 1)};
}

template <class Number>
std::optional<Scalar> parsed(std::string_view text) {
  Number number{};
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  if (end == text.end() && error == std::errc::result_out_of_range) {
    throw Error(std::string(text) + " is out of range for a number");
  }
  return end == text.end() && error == std::errc{} ? std::optional<Scalar>(number) : std::nullopt;
}

std::optional<Scalar> number_in(std::string_view text) {
  if (text == "True" || text == "False") {
    return text == "True";
  }
  text.remove_prefix(text.starts_with('+') ? 1 : 0);
  const std::optional<Scalar> integer =
      text.starts_with('-') ? parsed<std::int64_t>(text) : parsed<std::uint64_t>(text);
  return integer ? integer : parsed<double>(text);
}

bool is_pattern(const std::string& path) {
  std::error_code ignored;
  return path.find_first_of("*?[") != std::string::npos && !std::filesystem::exists(path, ignored);
}

}  // namespace

bool is_binding(std::string_view argument) {
  const auto is_in_name = [](unsigned char c) {
    return std::isalnum(c) != 0 || c == '_' || c > 127;
  };
  const auto* end = std::ranges::find_if_not(argument, is_in_name);
  return end != argument.begin() && end != argument.end() && *end == '=' &&
         std::isdigit(static_cast<unsigned char>(argument[0])) == 0;
}

std::optional<std::string> conflict_in(const std::vector<std::string>& bindings,
                                       bool is_input_taken) {
  std::set<std::string> names;
  for (const std::string& binding : bindings) {
    const auto [name, value] = parts_of(binding);
    if (!names.insert(name).second) {
      return name + " is bound twice";
    }
    if ((value == "-" || value == "/dev/stdin") && std::exchange(is_input_taken, true)) {
      return binding + ": standard input can give only one thing, be it data or the program";
    }
  }
  return std::nullopt;
}

void bind(Interpreter& interpreter, const std::string& binding) try {
  const auto [name, value] = parts_of(binding);
  if (const std::optional<Scalar> number = number_in(value)) {
    interpreter.set(name, *number);
  } else {
    interpreter.set_contents(name, is_pattern(value) ? load_stack(value) : load_contents(value));
  }
} catch (const Error& error) {
  refuse(error.what());
}

void save_result(const std::string& path, const std::string& format,
                 const std::optional<FileContents>& result) try {
  if (!result) {
    throw Error("the program has no last expression for -o to save");
  }
  save(path, *result, {.format = format});
} catch (const Error& error) {
  refuse(error.what());
}

}  // namespace frit::command
