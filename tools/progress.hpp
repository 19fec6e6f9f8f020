#pragma once

#include <streambuf>
#include <string_view>

#include <frit/watch.hpp>

namespace frit::command {

/// One line on standard error that says how long work is getting on. It appears after half a
/// second, and only on a terminal.
///
///     computing  [#########           ]  45%  3 s
///
/// While it lives, what goes to `std::cout` takes the line's place, so the two never mix.
class ProgressLine : private std::streambuf {
public:
  ProgressLine();
  ProgressLine(const ProgressLine&) = delete;
  ~ProgressLine() override;

  /// It may be called at any rate: it draws ten times a second at most.
  void show(std::string_view activity, Progress progress);
  void erase();
  /// For a `Watch`. It is empty if there is no terminal to draw on.
  Watch::Listener listener(std::string_view activity);

private:
  std::streamsize xsputn(const char* text, std::streamsize count) override;
  int_type overflow(int_type character) override;
  int sync() override;

  std::streambuf* output_ = nullptr;  // that of `std::cout`; null if there is no terminal
  bool shares_terminal_;              // with standard output
  double start_;
  double next_drawing_;
  bool is_drawn_ = false;
  bool is_mid_line_ = false;  // output that drawing would overwrite
};

}  // namespace frit::command
