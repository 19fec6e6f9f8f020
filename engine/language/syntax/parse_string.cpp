#include "engine/language/syntax/parser.hpp"
#include "engine/language/values/literals.hpp"
#include "engine/language/values/templates.hpp"

namespace frit::language {

using namespace syntax;

// Strings that follow each other are one.
Expression Parser::strings() {
  const Span start = peek().span;
  Formatted result;
  while (at(TokenKind::string)) {
    const Token& token = advance();
    try {
      const StringToken parts = split_string_token(token.text);
      if (parts.is_formatted) {
        add_fields(parts.body, parts.is_raw, result);
      } else {
        result.parts.push_back({.text = string_text(parts.body, parts.is_raw)});
      }
    } catch (const Error& error) {
      refuse(token.span, error.what());
    }
  }
  std::string text;
  for (const Formatted::Part& part : result.parts) {
    if (part.value) {
      return {since(start), std::move(result)};
    }
    text += part.text;
  }
  return {since(start), Constant{std::move(text)}};
}

void Parser::add_fields(std::string_view body, bool is_raw, Formatted& result) {
  constexpr std::string_view spaces = " \t\r\n";
  const Nesting nesting(*this);
  for (const Field& field : fields_of(body)) {
    Formatted::Part part{.text = string_text(field.text, is_raw), .conversion = field.conversion};
    if (field.has_value) {
      std::string_view code = field.source.substr(0, field.source.find_last_not_of(spaces) + 1);
      if (code.ends_with('=')) {  // `{x=}` shows the code too
        code.remove_suffix(1);
        part.text += field.source;
        part.conversion = part.conversion == 0 && field.spec.empty() ? 'r' : part.conversion;
      }
      part.value = child(embedded_expression(code));
      Formatted spec;
      add_fields(field.spec, is_raw, spec);
      part.spec = child({part.value->span, std::move(spec)});
    }
    result.parts.push_back(std::move(part));
  }
}

// The code is a view into the source, so errors in it point to the right place.
Expression Parser::embedded_expression(std::string_view code) {
  const auto begin = static_cast<std::uint32_t>(code.data() - source_->text.data());
  Parser inner(source_, tokenize_expression(
                            *source_, {begin, begin + static_cast<std::uint32_t>(code.size())}));
  inner.nesting_ = nesting_;
  Expression result = inner.expression_list();
  if (!inner.at(TokenKind::end)) {
    inner.refuse_token("'}'");
  }
  reach(inner.deepest_);
  return result;
}

}  // namespace frit::language
