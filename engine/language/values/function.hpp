#pragma once

#include <functional>
#include <memory>
#include <string>

#include <frit/op.hpp>

#include "engine/language/values/signature.hpp"
#include "engine/language/values/value.hpp"

// Functions as values. The evaluator calls them.
namespace frit::language {

struct Invocation;

namespace syntax {
struct Definition;
}

/// A function of the library's, or of the host's.
struct Builtin {
  using Body = std::function<Value(Invocation&)>;

  std::string path;  ///< its full name in the library
  Signature signature;
  Values defaults;
  std::string summary;
  Body body;
  bool is_attribute = false;
  const OpInfo* op = nullptr;  ///< its row of the op table, if it is an elementwise function
};

/// A function of the program's.
struct Closure {
  std::shared_ptr<const syntax::Definition> definition;
  const Signature& signature;  ///< the definition's
  Contents defaults;
  Contents captured;  ///< a `SharedVariable` for each of the definition's captures
};

}  // namespace frit::language
