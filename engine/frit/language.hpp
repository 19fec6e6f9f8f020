#pragma once

#include <cstddef>
#include <iosfwd>
#include <memory>
#include <string>
#include <string_view>

#include <frit/tensor.hpp>

namespace frit {

namespace language {
class Evaluator;
}

inline constexpr std::size_t max_program_bytes = std::size_t{4} << 20;

struct InterpreterOptions {
  bool json = false;  ///< `timeit` prints JSON
};

struct RunOptions {
  std::string name = "<program>";  ///< what error messages call the text
  bool print_last = false;         ///< print a final expression, unless it is None
};

/// Runs programs in frit's language, a subset of Python with NumPy's names. Variables last from one
/// run to the next, even past an error. One thread may use it at a time.
class Interpreter {
public:
  /// Programs print to `output`, which must outlive the interpreter.
  explicit Interpreter(std::ostream& output, InterpreterOptions options = {});
  Interpreter(Interpreter&&) noexcept;
  Interpreter& operator=(Interpreter&&) noexcept;
  ~Interpreter();

  /// Throws an `Error` that shows the line, a caret and the cause.
  void run(std::string_view program, const RunOptions& options = {});

  /// Binds a variable. A bare number stays weak.
  void set(const std::string& name, Operand value);
  /// A variable that holds a tensor, a number or nested lists of them.
  Tensor get(const std::string& name) const;

private:
  std::unique_ptr<language::Evaluator> evaluator_;
};

/// Whether a prompt should read another line first: a bracket or string is open, or a block has not
/// been ended by an empty line.
bool is_unfinished(std::string_view program);

/// Every name of the language by topic, in Markdown, with the words that `help` prints.
std::string language_reference();

}  // namespace frit
