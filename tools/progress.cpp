#include "progress.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <ctime>
#include <iostream>
#include <string>
#include <utility>

#include "terminal.hpp"

namespace frit::command {
namespace {

constexpr double patience = 0.5;  // seconds
constexpr double drawing_interval = 0.1;
constexpr int bar_width = 20;

// The coarse clock takes a few nanoseconds to read, and is read at every step of a loop.
double seconds_now() {
  timespec now{};
  clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
  return static_cast<double>(now.tv_sec) + 1e-9 * static_cast<double>(now.tv_nsec);
}

std::string bar_of(Progress progress) {
  if (progress.total == 0) {
    return progress.done > 0 ? fmt::format("step {}", progress.done + 1) : "...";
  }
  const double share = std::min(1.0, static_cast<double>(progress.done) / progress.total);
  return fmt::format("[{:{}}] {:3}%", std::string(static_cast<int>(share * bar_width), '#'),
                     bar_width, static_cast<int>(share * 100));
}

}  // namespace

ProgressLine::ProgressLine()
    : shares_terminal_(isatty(STDOUT_FILENO) != 0),
      start_(seconds_now()),
      next_drawing_(start_ + patience) {
  // A job in the background must not draw over the shell.
  if (is_capable_terminal(STDERR_FILENO) && tcgetpgrp(STDERR_FILENO) == getpgrp()) {
    output_ = std::cout.rdbuf(this);
  }
}

ProgressLine::~ProgressLine() {
  if (output_ != nullptr) {
    erase();
    const std::ios::iostate state = std::cout.rdstate();
    std::cout.rdbuf(output_);
    std::cout.setstate(state);
  }
}

void ProgressLine::show(std::string_view activity, Progress progress) {
  const double now = seconds_now();
  if (output_ == nullptr || now < next_drawing_ || is_mid_line_) {
    return;
  }
  next_drawing_ = now + drawing_interval;
  const std::string line =
      fmt::format("{}  {}  {:.0f} s", activity, bar_of(progress), now - start_);
  std::fputs(fmt::format("\r{:.{}}\x1b[K", line, columns_of(STDERR_FILENO) - 1).c_str(), stderr);
  is_drawn_ = true;
}

void ProgressLine::erase() {
  if (std::exchange(is_drawn_, false)) {
    std::fputs("\r\x1b[K", stderr);
  }
}

Watch::Listener ProgressLine::listener(std::string_view activity) {
  if (output_ == nullptr) {
    return {};
  }
  return [this, name = std::string(activity)](Progress progress) { show(name, progress); };
}

std::streamsize ProgressLine::xsputn(const char* text, std::streamsize count) {
  if (count > 0) {
    erase();
    is_mid_line_ = shares_terminal_ && text[count - 1] != '\n';
  }
  return output_->sputn(text, count);
}

ProgressLine::int_type ProgressLine::overflow(int_type character) {
  const char text = traits_type::to_char_type(character);
  return character == traits_type::eof() || xsputn(&text, 1) == 1 ? 0 : traits_type::eof();
}

int ProgressLine::sync() {
  return output_->pubsync();
}

}  // namespace frit::command
