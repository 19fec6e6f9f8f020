#include "line_editor.hpp"

#include <fmt/core.h>
#include <histedit.h>
#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <clocale>
#include <cstdio>
#include <cstdlib>
#include <utility>

#include <frit/watch.hpp>

#include "pasted_code.hpp"
#include "terminal.hpp"

namespace frit::command {
namespace {

constexpr int most_history_entries = 2000;
constexpr std::size_t most_listed = 200;
constexpr const char* indentation = "    ";
constexpr char control_c = '\x03';

// A terminal that is asked to puts these around what is pasted.
constexpr const char* paste_start = "\x1b[200~";
constexpr std::string_view paste_end = "\x1b[201~";

constexpr auto key_bindings = std::to_array<std::pair<const char*, const char*>>({
    {"^C", "frit-interrupt"},
    {"^I", "frit-complete"},
    {"\\e[200~", "frit-paste"},
    {"^R", "em-inc-search-prev"},
    {"^W", "ed-delete-prev-word"},
    {"\\e[3~", "ed-delete-next-char"},
    {"\\e[1~", "ed-move-to-beg"},
    {"\\e[4~", "ed-move-to-end"},
    {"\\e[1;5C", "em-next-word"},
    {"\\e[1;5D", "ed-prev-word"},
});

std::string history_path() {
  if (const char* chosen = std::getenv("FRIT_HISTORY")) {
    return chosen;
  }
  const char* home = std::getenv("HOME");
  return home != nullptr ? std::string(home) + "/.frit_history" : "";
}

void mark_pastes(bool is_wanted) {
  if (is_capable_terminal(STDERR_FILENO)) {
    std::fputs(is_wanted ? "\x1b[?2004h" : "\x1b[?2004l", stderr);
  }
}

// libedit never reads ahead, so the bytes after the opening mark are still in the terminal.
std::string read_paste() {
  std::string text;
  for (char byte = 0; ::read(STDIN_FILENO, &byte, 1) == 1 && byte != control_c;) {
    text += byte;
    if (text.ends_with(paste_end)) {
      return text.erase(text.size() - paste_end.size());
    }
  }
  return "";
}

void list_choices(const std::vector<std::string>& choices) {
  if (choices.size() > most_listed) {
    std::fputs(fmt::format("\n{} choices; type more\n", choices.size()).c_str(), stderr);
    return;
  }
  const std::size_t width = std::ranges::max(choices, {}, &std::string::size).size() + 2;
  const std::size_t across = std::max<std::size_t>(1, (columns_of(STDERR_FILENO) - 1) / width);
  std::string text;
  for (std::size_t choice = 0; choice < choices.size(); ++choice) {
    text += fmt::format("{}{:{}}", choice % across == 0 ? "\n" : "", choices[choice], width);
  }
  std::fputs((text + "\n").c_str(), stderr);
}

std::string common_start(const std::vector<std::string>& choices) {
  const auto [least, greatest] = std::ranges::minmax(choices);
  std::size_t size = std::ranges::mismatch(least, greatest).in1 - least.begin();
  while (size > 0 && (least[size] & 0xc0) == 0x80) {  // not within a UTF-8 character
    --size;
  }
  return least.substr(0, size);
}

EditLine* new_editor() {
  std::setlocale(LC_CTYPE, "C.UTF-8");  // a program is UTF-8, whatever the user's locale
  return el_init("frit", stdin, stderr, stderr);
}

}  // namespace

LineEditor::LineEditor(Completer completer)
    : completer_(std::move(completer)),
      history_path_(history_path()),
      history_(loaded_history()),
      editor_(new_editor(), el_end) {
  EditLine* editor = editor_.get();
  el_set(editor, EL_CLIENTDATA, this);
  el_set(editor, EL_EDITOR, "emacs");
  el_set(editor, EL_SIGNAL, 1);
  el_set(editor, EL_HIST, ::history, history_.get());
  el_set(editor, EL_PROMPT, +[](EditLine* self) { return owner_of(self).prompt_.data(); });
  el_set(
      editor, EL_ADDFN, "frit-complete", "Indent, or complete a name or a path",
      +[](EditLine* self, int /*key*/) { return owner_of(self).complete(); });
  el_set(
      editor, EL_ADDFN, "frit-paste", "Take pasted text",
      +[](EditLine* self, int /*key*/) { return owner_of(self).paste(); });
  el_set(
      editor, EL_ADDFN, "frit-interrupt", "Drop what is being typed",
      +[](EditLine* self, int /*key*/) { return owner_of(self).interrupt(); });
  // While a line is edited, Ctrl-C is a key. As a signal, it would be lost if it came between the
  // echo of one key and the read of the next.
  el_set(editor, EL_SETTY, "-d", "-intr", "intr=", nullptr);
  for (const auto& [keys, action] : key_bindings) {
    el_set(editor, EL_BIND, keys, action, nullptr);
  }
  el_source(editor, nullptr);
}

LineEditor::~LineEditor() = default;

std::optional<std::string> LineEditor::read(std::string_view prompt) {
  prompt_ = prompt;
  el_resize(editor_.get());
  if (!pasted_.empty()) {
    el_push(editor_.get(), paste_start);
  }
  el_set(editor_.get(), EL_PREP_TERM, 1);  // before the prompt shows, so that no key is lost
  mark_pastes(true);
  int count = 0;
  const char* text = el_gets(editor_.get(), &count);
  const bool is_interrupted =
      std::exchange(is_interrupted_, false) || (count < 0 && errno == EINTR);
  mark_pastes(false);
  if (text == nullptr) {
    std::fputs("\n", stderr);
    if (is_interrupted) {
      throw Interrupted();
    }
    return std::nullopt;
  }
  const std::string_view line = text;
  return std::string(line.substr(0, line.size() - (line.ends_with('\n') ? 1 : 0)));
}

bool LineEditor::has_input_waiting() const {
  pollfd keyboard{STDIN_FILENO, POLLIN, 0};
  return !pasted_.empty() || poll(&keyboard, 1, 0) > 0;
}

bool LineEditor::drop_paste() {
  return !std::exchange(pasted_, {}).empty();
}

void LineEditor::remember(const std::string& entry) {
  HistEvent event{};
  ::history(history_.get(), &event, H_ENTER, entry.c_str());
  // The file is read again, since another prompt may have added to it.
  const History shared = loaded_history();
  ::history(shared.get(), &event, H_ENTER, entry.c_str());
  ::history(shared.get(), &event, H_SAVE, history_path_.c_str());
}

LineEditor& LineEditor::owner_of(EditLine* editor) {
  void* owner = nullptr;
  el_get(editor, EL_CLIENTDATA, &owner);
  return *static_cast<LineEditor*>(owner);
}

LineEditor::History LineEditor::loaded_history() const {
  History entries(history_init(), history_end);
  HistEvent event{};
  ::history(entries.get(), &event, H_SETSIZE, most_history_entries);
  ::history(entries.get(), &event, H_SETUNIQUE, 1);
  ::history(entries.get(), &event, H_LOAD, history_path_.c_str());
  return entries;
}

unsigned char LineEditor::complete() {
  const LineInfo* info = el_line(editor_.get());
  std::string line(info->buffer, info->cursor);
  line.erase(0, line.rfind('\n') + 1);
  if (line.find_first_not_of(" \t.>") == std::string::npos) {
    el_insertstr(editor_.get(), indentation);
    return CC_REFRESH;
  }
  const auto [typed, choices] = completer_(line);
  if (choices.empty()) {
    return CC_REFRESH_BEEP;
  }
  if (const std::string shared = common_start(choices); shared.size() > typed) {
    el_insertstr(editor_.get(), shared.substr(typed).c_str());
  } else if (choices.size() > 1) {
    list_choices(choices);
    return CC_REDISPLAY;
  }
  return CC_REFRESH;
}

unsigned char LineEditor::interrupt() {
  std::fputs("^C", stderr);
  is_interrupted_ = true;
  return CC_EOF;
}

// Enters one line of a paste, as if it were typed but for its tabs. `read` asks for the next.
unsigned char LineEditor::paste() {
  if (pasted_.empty()) {
    pasted_ = code_lines(read_paste());
  }
  el_insertstr(editor_.get(), pasted_.front().c_str());
  pasted_.pop_front();
  if (!pasted_.empty()) {
    el_push(editor_.get(), "\n");
  }
  if (pasted_.size() == 1 && pasted_.front().empty()) {
    pasted_.clear();
  }
  return CC_REFRESH;
}

}  // namespace frit::command
