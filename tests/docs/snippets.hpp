#pragma once

// What the program from extract_snippets.py needs.

#undef NDEBUG  // the snippets assert their results
#include <cassert>
#include <map>
#include <sstream>
#include <string>

#include <frit/eigen.hpp>
#include <frit/frit.hpp>
#include <frit/language.hpp>

/// NumPy's text, run by the interpreter, which the conformance tests hold to NumPy.
inline frit::Tensor interpreted(const std::string& text,
                                const std::map<std::string, frit::Tensor>& variables) {
  std::ostringstream output;
  frit::Interpreter interpreter(output);
  for (const auto& [name, value] : variables) {
    interpreter.set(name, value);
  }
  interpreter.run("result = " + text);
  return interpreter.get("result");
}

/// A copy of a number, or of the value of an Eigen expression.
template <class Value>
frit::Tensor from_any(const Value& value) {
  if constexpr (std::is_arithmetic_v<Value>) {
    return frit::scalar(value);
  } else {
    const auto evaluated = value.eval();
    return frit::from_eigen(evaluated).copy();
  }
}

inline void require_same(const frit::Tensor& a, const frit::Tensor& b, const std::string& what) {
  if (a.shape() != b.shape() || a.dtype() != b.dtype() || !frit::all(isclose(a, b))) {
    throw frit::Error(what + " gives " + to_string(b) + ", and frit's C++ " + to_string(a));
  }
}
