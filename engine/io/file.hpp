#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <string>

// Errors here name only the cause; `load` and `save` add the path.
namespace frit::io {

struct CloseFile {
  void operator()(std::FILE* file) const { std::fclose(file); }
};

/// A regular file whose length is known, so that what it claims can be checked before it is read.
class InputFile {
public:
  explicit InputFile(const std::string& path);

  std::uint64_t remaining() const { return remaining_; }
  void read(void* destination, std::size_t bytes);
  std::string read_text(std::size_t bytes);

private:
  std::unique_ptr<std::FILE, CloseFile> file_;
  std::uint64_t remaining_ = 0;
};

/// A file that takes the place of `path` only once all of it is on the disk.
class OutputFile {
public:
  explicit OutputFile(const std::string& path);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  /// Unless it was committed, leaves nothing behind.
  ~OutputFile();

  void write(const void* source, std::size_t bytes);
  void commit();

private:
  std::filesystem::path destination_;
  std::filesystem::path temporary_;
  std::unique_ptr<std::FILE, CloseFile> file_;
};

}  // namespace frit::io
