#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "completion.hpp"

struct editline;
struct history;

namespace frit::command {

/// Reads lines from the terminal with libedit. It draws on standard error, which leaves standard
/// output to the program.
class LineEditor {
public:
  /// It is given the line up to the cursor.
  using Completer = std::function<Completion(std::string_view)>;

  explicit LineEditor(Completer completer);
  LineEditor(const LineEditor&) = delete;
  ~LineEditor();

  /// Nothing at the end of the input. Throws `Interrupted` on Ctrl-C. An entry recalled from the
  /// history may have several lines.
  std::optional<std::string> read(std::string_view prompt);
  /// Whether more has been pasted, or typed ahead.
  bool has_input_waiting() const;
  /// Forgets the rest of a paste. Returns whether there was any.
  bool drop_paste();

  /// Adds to the history, in its file as well.
  void remember(const std::string& entry);

private:
  using History = std::unique_ptr<struct history, void (*)(struct history*)>;

  static LineEditor& owner_of(editline* editor);
  History loaded_history() const;
  unsigned char complete();
  unsigned char interrupt();
  unsigned char paste();

  Completer completer_;
  std::string history_path_;  // empty if there is no file
  History history_;
  std::unique_ptr<editline, void (*)(editline*)> editor_;
  std::string prompt_;
  bool is_interrupted_ = false;
  std::deque<std::string> pasted_;  // lines; all but the last were followed by a line break
};

}  // namespace frit::command
