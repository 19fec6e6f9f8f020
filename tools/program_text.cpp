#include "program_text.hpp"

#include <CLI/Error.hpp>
#include <array>
#include <cerrno>
#include <cstring>
#include <fstream>
#include <iostream>

#include <frit/language.hpp>

namespace frit::command {
namespace {

// Stops just past the limit, for the interpreter to refuse, since the stream may be endless.
std::string read_stream(std::istream& stream, const std::string& name) {
  std::string text;
  std::array<char, 16384> block{};
  while (stream && text.size() <= max_program_bytes) {
    stream.read(block.data(), block.size());
    text.append(block.data(), stream.gcount());
  }
  if (!stream && !stream.eof()) {
    throw CLI::FileError("cannot read " + name + ": " + std::strerror(errno));
  }
  return text;
}

}  // namespace

std::string read_program(const std::string& path) {
  if (path == "-") {
    return read_stream(std::cin, "standard input");
  }
  std::ifstream file(path);
  return read_stream(file, path);
}

}  // namespace frit::command
