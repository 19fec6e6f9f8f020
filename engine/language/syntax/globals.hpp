#pragma once

#include <deque>
#include <string>
#include <unordered_map>

#include "engine/language/values/value.hpp"

namespace frit::language {

/// The variables that outlast a run, each in a slot that never changes.
class Globals {
public:
  struct Variable {
    std::string name;
    Value value;
    Value builtin;  ///< what the name means while `value` is unbound, once it has been looked up

    /// Whether it is bound, and a program can spell its name.
    bool is_visible() const { return !value.is<Unbound>() && !name.starts_with('<'); }
  };

  int slot(const std::string& name) {
    const auto [found, is_new] = slots_.try_emplace(name, static_cast<int>(variables_.size()));
    if (is_new) {
      variables_.push_back({name});
    }
    return found->second;
  }

  Variable& operator[](int slot) { return variables_[slot]; }
  Value& operator[](const std::string& name) { return variables_[slot(name)].value; }
  const std::deque<Variable>& all() const { return variables_; }

private:
  std::unordered_map<std::string, int> slots_;
  std::deque<Variable> variables_;
};

}  // namespace frit::language
