#pragma once

#include <cstddef>
#include <functional>
#include <iosfwd>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include <frit/screen.hpp>
#include <frit/table.hpp>
#include <frit/tensor.hpp>

namespace frit {

namespace language {
class Evaluator;
}

inline constexpr std::size_t max_program_bytes = std::size_t{4} << 20;

struct InterpreterOptions {
  bool json = false;  ///< `timeit` prints JSON
  /// What the output is shown on. It is asked before each picture, since a terminal can be resized.
  std::function<Screen()> screen = [] { return Screen(); };
};

struct RunOptions {
  std::string name = "<program>";  ///< what error messages call the text
  bool print_last = false;         ///< print a final expression, unless it is None
  /// As at a prompt: show each expression outside a block, with an array's shape and dtype, and
  /// name it `_`.
  bool echo = false;
  /// If set, it gets a final expression, which must be None or something that can be saved.
  std::function<void(FileContents)> take_last;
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

  /// Throws an `Error` that shows the line, a caret and the cause. Under a `Watch`, it may throw
  /// `Interrupted`.
  void run(std::string_view program, const RunOptions& options = {});

  /// Binds a variable. A bare number stays weak.
  void set(const std::string& name, Operand value);
  void set_contents(const std::string& name, FileContents contents);
  /// A variable that holds a tensor, a number or nested lists of them.
  Tensor get(const std::string& name) const;

  /// For completion: the names that can follow a dotted name such as `np.random` or `x`, in order.
  /// With an empty one, those that can stand alone.
  std::vector<std::string> names_in(std::string_view path) const;
  /// The strings that can index what a dotted name holds.
  std::vector<std::string> keys_in(std::string_view path) const;

private:
  std::unique_ptr<language::Evaluator> evaluator_;
};

/// Whether a prompt should read another line first: a bracket or string is open, or a block has not
/// been ended by an empty line.
bool is_unfinished(std::string_view program);

/// Every name of the language by topic, in Markdown, with the words that `help` prints.
std::string language_reference();

}  // namespace frit
