#pragma once

#include <cstdio>
#include <filesystem>
#include <memory>
#include <string>

#include <frit/file_format.hpp>

#include "ir/error.hpp"
#include "runtime/buffer.hpp"

namespace frit::io {

/// Runs `action`, and puts "cannot VERB 'PATH': " before the cause of any error.
template <class Action>
auto naming_path(std::string_view verb, const std::string& path, const Action& action) {
  if (path.find('\0') != std::string::npos) {
    fail("cannot {}: a path may not hold a null character", verb);
  }
  try {
    return action();
  } catch (const Error& error) {
    fail("cannot {} '{}': {}", verb, path, error.what());
  } catch (const runtime::OutOfMemory& error) {
    fail("cannot {} '{}': {}", verb, path, error.what());
  }
}

struct CloseFile {
  /// Standard input and output stay open.
  void operator()(std::FILE* file) const;
};

/// All of a file or a pipe, so that what it claims can be checked against what it holds.
class InputFile {
public:
  InputFile(const std::string& path, bool may_map);

  const Bytes& bytes() const { return bytes_; }

private:
  void read_to_end(std::FILE* file, std::int64_t expected);

  Bytes bytes_;
  runtime::Buffer buffer_;
};

/// A file that takes the place of `path` only once all of it is on the disk. A pipe or a device is
/// written as it is.
class OutputFile final : public Sink {
public:
  explicit OutputFile(const std::string& path);
  /// Unless it was committed, leaves nothing behind.
  ~OutputFile() override;

  bool is_terminal() const;
  void write(std::string_view bytes) override;
  /// A large result is computed straight into the file's pages, and takes no memory of its own.
  void write_elements(const Tensor& x) override;
  void commit();

private:
  std::filesystem::path destination_;
  std::filesystem::path temporary_;  ///< empty for a pipe or a device
  bool is_unnamed_ = false;  ///< whether it gets its temporary name only when it is committed
  std::unique_ptr<std::FILE, CloseFile> file_;
};

}  // namespace frit::io
