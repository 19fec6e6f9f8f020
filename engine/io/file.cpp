#include "engine/io/file.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <random>
#include <system_error>

#include "ir/error.hpp"

namespace frit::io {
namespace {

void check_system(bool succeeded) {
  if (!succeeded) {
    fail("{}", std::generic_category().message(errno));
  }
}

void require_regular(const struct stat& status) {
  if (!S_ISREG(status.st_mode)) {
    fail("it is not a regular file");
  }
}

}  // namespace

InputFile::InputFile(const std::string& path) {
  struct stat status{};
  check_system(stat(path.c_str(), &status) == 0);
  require_regular(status);
  remaining_ = status.st_size;
  file_.reset(std::fopen(path.c_str(), "rbe"));
  check_system(file_ != nullptr);
}

void InputFile::read(void* destination, std::size_t bytes) {
  if (bytes > remaining_ || (bytes > 0 && std::fread(destination, bytes, 1, file_.get()) != 1)) {
    check_system(std::ferror(file_.get()) == 0);
    fail("the file is truncated");
  }
  remaining_ -= bytes;
}

std::string InputFile::read_text(std::size_t bytes) {
  std::string text(std::min<std::uint64_t>(bytes, remaining_), '\0');
  read(text.data(), bytes);
  return text;
}

OutputFile::OutputFile(const std::string& path) {
  // As when a file is overwritten, a link to it is followed and its permissions hold and are kept.
  std::error_code error;
  destination_ = std::filesystem::weakly_canonical(path, error);
  if (error) {
    fail("{}", error.message());
  }
  struct stat status{};
  const bool exists = stat(destination_.c_str(), &status) == 0;
  if (exists) {
    require_regular(status);
    check_system(access(destination_.c_str(), W_OK) == 0);
  }
  temporary_ = destination_.parent_path() / fmt::format(".frit-{:08x}.tmp", std::random_device()());
  file_.reset(std::fopen(temporary_.c_str(), "wbxe"));
  check_system(file_ != nullptr);
  if (exists) {
    fchmod(fileno(file_.get()), status.st_mode);  // some file systems have no permissions to keep
  }
}

OutputFile::~OutputFile() {
  if (!temporary_.empty()) {
    unlink(temporary_.c_str());
  }
}

void OutputFile::write(const void* source, std::size_t bytes) {
  check_system(bytes == 0 || std::fwrite(source, bytes, 1, file_.get()) == 1);
}

void OutputFile::commit() {
  check_system(std::fflush(file_.get()) == 0);
  check_system(fsync(fileno(file_.get())) == 0);
  check_system(std::fclose(file_.release()) == 0);
  check_system(std::rename(temporary_.c_str(), destination_.c_str()) == 0);
  temporary_.clear();
}

}  // namespace frit::io
