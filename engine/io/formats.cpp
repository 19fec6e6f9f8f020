#include <algorithm>
#include <array>
#include <cctype>

#include <frit/io.hpp>

#include "engine/io/file.hpp"
#include "engine/io/npy.hpp"
#include "ir/error.hpp"

namespace frit {
namespace {

struct Format {
  std::string_view extension;
  Tensor (*read)(io::InputFile&);
  void (*write)(io::OutputFile&, const Tensor&);
};

constexpr std::array formats{Format{".npy", io::read_npy, io::write_npy}};

const Format& format_of(std::string path) {
  if (path.find('\0') != std::string::npos) {
    fail("a path may not hold a null character");
  }
  std::ranges::transform(path, path.begin(), [](unsigned char c) { return std::tolower(c); });
  std::string known;
  for (const Format& format : formats) {
    if (path.ends_with(format.extension)) {
      return format;
    }
    known += fmt::format("{}{}", known.empty() ? "" : ", ", format.extension);
  }
  fail("the extension names the format, and frit knows only {}", known);
}

// A null character would cut a message short.
std::string shown(std::string path) {
  std::ranges::replace(path, '\0', '?');
  return path;
}

}  // namespace

Tensor load(const std::string& path) {
  try {
    const Format& format = format_of(path);
    io::InputFile file(path);
    return format.read(file);
  } catch (const Error& error) {
    fail("cannot load '{}': {}", shown(path), error.what());
  }
}

void save(const std::string& path, const Tensor& x) {
  try {
    const Format& format = format_of(path);
    io::OutputFile file(path);
    format.write(file, x);
    file.commit();
  } catch (const Error& error) {
    fail("cannot save '{}': {}", shown(path), error.what());
  }
}

}  // namespace frit
