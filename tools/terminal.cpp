#include "terminal.hpp"

#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <iostream>
#include <string>

namespace frit::command {
namespace {

std::string_view environment(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

void print_line(const std::string& text) {
  std::cerr.clear();  // Ctrl-C may have made an earlier write fail
  std::cerr << text + '\n';
}

void make_red(std::string& text, std::size_t first, std::size_t last) {
  text.insert(last, "\x1b[0m").insert(first, "\x1b[1;31m");
}

Screen screen_of(int descriptor) {
  Screen screen{.has_colour = has_colour(descriptor)};
  if (winsize size{};
      ioctl(descriptor, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 && size.ws_row > 0) {
    screen.columns = size.ws_col;
    screen.rows = size.ws_row;
  }
  return screen;
}

}  // namespace

bool is_capable_terminal(int descriptor) {
  return isatty(descriptor) != 0 && environment("TERM") != "dumb";
}

bool has_colour(int descriptor) {
  return is_capable_terminal(descriptor) && environment("NO_COLOR").empty();
}

int columns_of(int descriptor) {
  return screen_of(descriptor).columns;
}

Screen output_screen() {
  return screen_of(STDOUT_FILENO);
}

void print_note(std::string_view note) {
  const std::string text(note);
  print_line(has_colour(STDERR_FILENO) ? "\x1b[2m" + text + "\x1b[0m" : text);
}

void print_error(std::string_view message) {
  std::string text(message);
  if (has_colour(STDERR_FILENO)) {
    const std::size_t caret = text.rfind(" ^");
    const std::size_t end = std::min(text.find_first_not_of('~', caret + 2), text.size());
    if (caret != std::string::npos && (end == text.size() || text[end] == '\n')) {
      make_red(text, caret + 1, end);
    }
    constexpr std::string_view mark = "error:";
    if (const std::size_t found = text.find(mark); found != std::string::npos) {
      make_red(text, found, found + mark.size());
    }
  }
  print_line(text);
}

}  // namespace frit::command
