#include "engine/language/values/signature.hpp"

#include <algorithm>
#include <iterator>

#include "engine/language/values/dict.hpp"
#include "engine/language/values/suggestion.hpp"
#include "engine/language/values/text.hpp"
#include "ir/error.hpp"

namespace frit::language {

Values match(const Signature& signature, const Values& defaults, Arguments arguments) {
  const std::vector<std::string>& parameters = signature.parameters;
  const auto refuse = [&](const std::string& cause) {
    fail("{} {}", to_string(signature, defaults), cause);
  };

  Values values = std::move(arguments.positional);
  if (signature.is_variadic) {
    const auto first_extra = values.begin() + std::min(values.size(), signature.positional);
    Value rest =
        tuple_of(Values(std::move_iterator(first_extra), std::move_iterator(values.end())));
    values.resize(signature.positional);
    values.push_back(std::move(rest));
  } else if (values.size() > signature.positional) {
    refuse(fmt::format("takes at most {} by position, but was given {}", signature.positional,
                       values.size()));
  }
  values.resize(parameters.size());
  Dict* others = nullptr;
  if (signature.takes_any_keyword) {
    others = (values.back() = share(Dict())).get<Dict>();
  }

  for (auto& [keyword, value] : arguments.keywords) {
    const std::size_t place = std::ranges::find(parameters, keyword) - parameters.begin();
    const bool is_unknown = place < signature.positional_only ||
                            place >= parameters.size() - (others != nullptr ? 1 : 0) ||
                            (signature.is_variadic && place == signature.positional);
    if (is_unknown && others != nullptr) {
      if (others->find(std::string(keyword)) != nullptr) {
        refuse(fmt::format("was given '{}' twice", keyword));
      }
      others->set(std::string(keyword), std::move(value));
      continue;
    }
    if (is_unknown) {
      refuse(fmt::format("has no keyword '{}'{}", keyword,
                         suggestion(keyword, {parameters.begin(), parameters.end()})));
    }
    if (!values[place].is<Unbound>()) {
      refuse(fmt::format("was given '{}' twice", keyword));
    }
    values[place] = std::move(value);
  }

  for (std::size_t place = 0; place < values.size(); ++place) {
    if (values[place].is<Unbound>()) {
      if (defaults[place].is<Unbound>()) {
        refuse(fmt::format("was not given '{}'", parameters[place]));
      }
      values[place] = defaults[place];
    }
  }
  return values;
}

std::string to_string(const Signature& signature, const Values& defaults) {
  std::string text;
  for (std::size_t place = 0; place < signature.parameters.size(); ++place) {
    text += place > 0 ? ", " : "";
    if (signature.takes_any_keyword && place + 1 == signature.parameters.size()) {
      text += "**";
    } else if (place == signature.positional) {
      text += signature.is_variadic ? "*" : "*, ";
    }
    text += signature.parameters[place];
    if (!defaults[place].is<Unbound>()) {
      text += "=" + (defaults[place].is<Tensor>() ? "..." : repr(defaults[place]));
    }
    text += place + 1 == signature.positional_only ? ", /" : "";
  }
  return fmt::format("{}({})", signature.function, text);
}

}  // namespace frit::language
