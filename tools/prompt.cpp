#include "prompt.hpp"

#include <fmt/core.h>

#include <atomic>
#include <chrono>
#include <csignal>
#include <iostream>
#include <optional>
#include <stop_token>
#include <string>

#include "line_editor.hpp"
#include "pasted_code.hpp"
#include "progress.hpp"
#include "terminal.hpp"

namespace frit::command {
namespace {

constexpr std::chrono::seconds worth_reporting{1};

/// While it lives, Ctrl-C asks a token to stop, and ends a wait for input.
class InterruptKey {
public:
  InterruptKey() : outer_(current.exchange(&source_)) {
    struct sigaction action{};
    // With no callback on the token, this is one atomic update.
    action.sa_handler = [](int /*signal*/) { current.load()->request_stop(); };
    sigaction(SIGINT, &action, &previous_);
  }
  InterruptKey(const InterruptKey&) = delete;
  ~InterruptKey() {
    sigaction(SIGINT, &previous_, nullptr);
    current = outer_;
  }

  std::stop_token token() const { return source_.get_token(); }

private:
  static inline std::atomic<std::stop_source*> current = nullptr;
  std::stop_source source_;
  std::stop_source* outer_;
  struct sigaction previous_{};
};

bool is_farewell(std::string_view line) {
  return line == "exit" || line == "exit()" || line == "quit" || line == "quit()";
}

/// What IPython's users type, as frit says it.
std::string expanded(std::string_view line) {
  constexpr std::string_view timing = "%timeit ";
  if (line.starts_with(timing)) {
    return fmt::format("timeit(lambda: ({}\n))", line.substr(timing.size()));
  }
  if (line == "%who" || line == "%whos") {
    return "who()";
  }
  if (line == "help" || line == "?") {
    return "help()";
  }
  if (line.ends_with('?') && line.find_first_of(" #'\"") == std::string_view::npos) {
    return fmt::format("help({})", line.substr(0, line.find('?')));
  }
  return std::string(line);
}

/// Gathers lines until they can be run, without the prompts and the margin that they came with.
class Statement {
public:
  const std::string& text() const { return text_; }
  bool asks_to_leave() const { return asks_to_leave_; }

  void add(std::string_view line) {
    const bool is_in_brackets = is_unfinished(text_ + "\n");
    has_prompts_ = has_prompts_ || (!is_in_brackets && after_first_prompt(line));
    line = has_prompts_ ? after_any_prompt(line).value_or(line) : line;
    if (text_.empty()) {
      margin_ = indentation_of(line);
    }
    line.remove_prefix(std::min(margin_, indentation_of(line)));
    if (is_in_brackets) {
      text_.append(line) += '\n';
    } else if (is_farewell(line)) {
      asks_to_leave_ = true;
    } else if (!text_.empty() || !is_blank(line)) {
      text_ += (indentation_of(line) == 0 ? expanded(line) : std::string(line)) + '\n';
    }
  }

private:
  std::string text_;
  std::size_t margin_ = 0;
  bool has_prompts_ = false;
  bool asks_to_leave_ = false;
};

Statement read_statement(LineEditor& editor) {
  Statement statement;
  std::string typed;
  while (!statement.asks_to_leave()) {
    const std::optional<std::string> entry =
        editor.read(statement.text().empty() ? ">>> " : "... ");
    if (!entry) {  // Ctrl-D ends a block, or else the session
      statement.add(statement.text().empty() ? "exit" : "");
      break;
    }
    typed += *entry + '\n';
    for (const std::string& line : lines_of(*entry)) {
      statement.add(line);
    }
    // An empty line ends a block that is typed, but a pasted one may go on after it.
    if (!is_unfinished(statement.text()) && !(is_blank(*entry) && editor.has_input_waiting())) {
      break;
    }
  }
  if (!statement.text().empty()) {
    typed.erase(typed.find_last_not_of(" \t\n") + 1);
    editor.remember(typed.substr(typed.find_first_not_of('\n')));
  }
  return statement;
}

/// Returns whether it ran to its end.
bool run_statement(Interpreter& interpreter, const std::string& text) {
  try {
    const InterruptKey key;
    ProgressLine progress;
    const Watch watch(key.token(), progress.listener("computing"));
    try {
      interpreter.run(text, {.name = "<prompt>", .echo = true});
    } catch (const Error&) {
      Watch::check();  // the signal itself makes a read or a write fail
      throw;
    }
    return true;
  } catch (const Interrupted&) {
    print_note("\rinterrupted");  // over the terminal's ^C
  } catch (const Error& error) {
    print_error(error.what());
  } catch (const std::exception& error) {
    print_error(fmt::format("error: {}", error.what()));
  }
  return false;
}

void run_and_report(Interpreter& interpreter, const std::string& text, LineEditor& editor) {
  const auto start = std::chrono::steady_clock::now();
  const bool has_finished = run_statement(interpreter, text);
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
  std::cout.clear();
  std::cout.flush();
  if (has_finished && elapsed >= worth_reporting) {
    print_note(fmt::format("took {:.1f} s", elapsed.count()));
  } else if (!has_finished && editor.drop_paste()) {
    print_note("the rest of the paste was not run");
  }
}

}  // namespace

void run_prompt(Interpreter& interpreter) {
  print_note("frit " FRIT_VERSION ". help() shows the way; Tab completes; Ctrl-D leaves.");
  const InterruptKey key;
  LineEditor editor([&](std::string_view line) { return complete(interpreter, line); });
  while (true) {
    try {
      const Statement statement = read_statement(editor);
      run_and_report(interpreter, statement.text(), editor);
      if (statement.asks_to_leave()) {
        return;
      }
    } catch (const Interrupted&) {
      editor.drop_paste();
    }
  }
}

}  // namespace frit::command
