#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <mutex>

#include <frit/creation.hpp>
#include <frit/file_format.hpp>
#include <frit/views.hpp>

#include "engine/core/mapping.hpp"
#include "engine/io/file.hpp"
#include "engine/io/npy.hpp"
#include "ir/float_mode.hpp"
#include "runtime/locks.hpp"

namespace frit {
namespace {

constexpr std::string_view gzip_magic = "\x1f\x8b\x08";

FileContents read_raw(const Bytes& bytes, const LoadOptions& options) {
  if (!options.dtype) {
    fail("raw bytes need a dtype");
  }
  if (options.offset < 0 || std::cmp_greater(options.offset, bytes.data.size())) {
    fail("the offset {} is not within its {} bytes", options.offset, bytes.data.size());
  }
  const std::int64_t size = std::ssize(bytes.data) - options.offset;
  const bool has_open_extent = std::ranges::count(options.shape, -1) > 0;
  if (has_open_extent && size % itemsize(*options.dtype) != 0) {
    fail("its {} bytes are not a whole number of {}", size, name(*options.dtype));
  }
  const Shape stored = has_open_extent ? Shape{size / itemsize(*options.dtype)} : options.shape;
  return reshape(bytes.tensor_at(options.offset, *options.dtype, stored, options.byte_order),
                 options.shape);
}

void write_raw(Sink& sink, const FileContents& contents, const SaveOptions& /*options*/) {
  sink.write_elements(to_tensor(contents));
}

class Registry {
public:
  static Registry& instance() {
    static auto* const registry = new Registry;  // static destructors may still save
    return *registry;
  }

  void add(FileFormat format) {
    const std::scoped_lock lock(mutex_);
    std::erase_if(formats_,
                  [&](const FileFormat& old) { return old.extension == format.extension; });
    formats_.push_back(std::move(format));
  }

  std::vector<FileFormat> all() {
    const std::scoped_lock lock(mutex_);
    return formats_;
  }

private:
  std::mutex& mutex_ = runtime::mutex_of(runtime::Lock::files);
  std::vector<FileFormat> formats_{{"npy", io::read_npy, io::write_npy, io::is_npy},
                                   {"bin", read_raw, write_raw},
                                   {"raw", read_raw, write_raw}};
};

std::optional<FileFormat> find_format(std::string extension) {
  std::ranges::transform(extension, extension.begin(),
                         [](unsigned char letter) { return std::tolower(letter); });
  for (FileFormat& format : Registry::instance().all()) {
    if (format.extension == extension) {
      return std::move(format);
    }
  }
  return std::nullopt;
}

[[noreturn]] void refuse_format(std::string_view cause) {
  std::vector<std::string> known;
  for (const FileFormat& format : Registry::instance().all()) {
    known.push_back(format.extension);
  }
  fail("{}; the formats are {}", cause, fmt::join(known, ", "));
}

FileFormat format_named(const std::string& extension) {
  std::optional<FileFormat> format = find_format(extension);
  if (!format) {
    refuse_format(extension.empty() ? "no extension names its format"
                                    : fmt::format("'{}' is not a known format", extension));
  }
  return std::move(*format);
}

FileFormat format_recognizing(std::string_view bytes) {
  for (FileFormat& format : Registry::instance().all()) {
    if (format.recognizes != nullptr && format.recognizes(bytes)) {
      return std::move(format);
    }
  }
  refuse_format(bytes.empty() ? "it is empty" : "neither its name nor its bytes show its format");
}

std::string extension_of(const std::string& path) {
  const std::size_t dot = path.find_last_of("./");
  return dot != std::string::npos && path[dot] == '.' ? path.substr(dot + 1) : "";
}

void cast_numbers(FileContents& contents, DType dtype) {
  if (Tensor* array = std::get_if<Tensor>(&contents)) {
    *array = asarray(std::move(*array), dtype);
  } else if (Table* table = std::get_if<Table>(&contents)) {
    for (const auto& [name, column] : table->entries()) {
      if (const Tensor* numbers = std::get_if<Tensor>(&column)) {
        table->set(name, asarray(*numbers, dtype));
      }
    }
  }
}

/// For standard output, which has no extension.
std::string usual_format(const FileContents& contents) {
  const Table* table = std::get_if<Table>(&contents);
  return table == nullptr ? "npy" : table->is_archive() ? "npz" : "csv";
}

}  // namespace

void add_format(FileFormat format) {
  Registry::instance().add(std::move(format));
}

FileContents decode(const Bytes& bytes, const LoadOptions& options) {
  const ir::StandardFloats standard;
  if (bytes.data.starts_with(gzip_magic) &&
      (options.format.empty() || format_named(options.format).is_text)) {
    fail("it is compressed with gzip; pipe it through zcat, and load '-'");
  }
  const FileFormat format =
      options.format.empty() ? format_recognizing(bytes.data) : format_named(options.format);
  FileContents contents = format.read(bytes, options);
  if (options.dtype) {
    cast_numbers(contents, *options.dtype);
  }
  return contents;
}

void encode(Sink& sink, const FileContents& contents, const SaveOptions& options) {
  const ir::StandardFloats standard;
  format_named(options.format).write(sink, contents, options);
}

FileContents load_contents(const std::string& path, const LoadOptions& options) {
  return io::naming_path("load", path, [&] {
    LoadOptions named = options;
    if (named.format.empty() && find_format(extension_of(path))) {
      named.format = extension_of(path);
    }
    const io::InputFile file(path, options.may_map);
    FileContents contents = decode(file.bytes(), named);
    engine::require_unchanged(file.bytes().data.data());
    return contents;
  });
}

Tensor load(const std::string& path, const LoadOptions& options) {
  FileContents contents = load_contents(path, options);
  return io::naming_path("load", path, [&] { return to_tensor(std::move(contents)); });
}

Table load_table(const std::string& path, const LoadOptions& options) {
  FileContents contents = load_contents(path, options);
  if (!std::holds_alternative<Table>(contents)) {
    fail("cannot load '{}' as a table: it holds one array, without names", path);
  }
  return std::get<Table>(std::move(contents));
}

void save(const std::string& path, const FileContents& contents, const SaveOptions& options) {
  const ir::StandardFloats standard;
  io::naming_path("save", path, [&] {
    const std::string usual = path == "-" ? usual_format(contents) : extension_of(path);
    const FileFormat format = format_named(options.format.empty() ? usual : options.format);
    io::OutputFile file(path);
    if (file.is_terminal() && !format.is_text) {
      fail("it is a terminal, and {} is a binary format", format.extension);
    }
    format.write(file, contents, options);
    file.commit();
  });
}

void save_bytes(const std::string& path, std::string_view bytes) {
  io::naming_path("save", path, [&] {
    io::OutputFile file(path);
    file.write(bytes);
    file.commit();
  });
}

}  // namespace frit
