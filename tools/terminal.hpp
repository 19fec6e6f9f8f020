#pragma once

#include <string_view>

#include <frit/screen.hpp>

namespace frit::command {

/// Whether the file descriptor is a terminal that understands escape sequences.
bool is_capable_terminal(int descriptor);
/// The same, unless NO_COLOR is set.
bool has_colour(int descriptor);
/// The terminal's width; 80 if it is not known.
int columns_of(int descriptor);
/// Standard output, as pictures see it.
Screen output_screen();

/// Writes a line to standard error, faintly if it has colour.
void print_note(std::string_view note);
/// Writes a message to standard error, with `error:` and the caret's line in colour if it has that.
void print_error(std::string_view message);

}  // namespace frit::command
