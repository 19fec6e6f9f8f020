#include "engine/io/file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <random>
#include <system_error>

#include "engine/core/evaluate.hpp"
#include "engine/core/mapping.hpp"
#include "runtime/host.hpp"

namespace frit::io {
namespace {

constexpr std::int64_t least_read_bytes = 4096;

void check_system(bool succeeded) {
  if (!succeeded) {
    fail("{}", std::generic_category().message(errno));
  }
}

// Opened by its path, it would be replaced, where the shell may have meant it to be added to.
bool is_standard_output(const std::string& path) {
  return path == "-" || path == "/dev/stdout" || path == "/dev/fd/1";
}

std::string link_to(int descriptor) {
  return fmt::format("/proc/self/fd/{}", descriptor);
}

}  // namespace

void CloseFile::operator()(std::FILE* file) const {
  if (file != stdin && file != stdout) {
    std::fclose(file);
  }
}

InputFile::InputFile(const std::string& path, bool may_map) {
  const std::unique_ptr<std::FILE, CloseFile> file(path == "-" ? stdin
                                                               : std::fopen(path.c_str(), "rbe"));
  struct stat status{};
  check_system(file != nullptr && fstat(fileno(file.get()), &status) == 0);
  const std::size_t size = S_ISREG(status.st_mode) ? status.st_size : 0;
  if (may_map && size >= engine::least_mapped_file_bytes && std::ftell(file.get()) == 0) {
    std::error_code ignored;
    const std::string absolute =
        std::filesystem::read_symlink(link_to(fileno(file.get())), ignored);
    bytes_.mapping =
        engine::map_for_reading(fileno(file.get()), size, absolute.empty() ? path : absolute);
    bytes_.data = {static_cast<const char*>(bytes_.mapping.get()), size};
  } else {
    read_to_end(file.get(), static_cast<std::int64_t>(size));
  }
}

void InputFile::read_to_end(std::FILE* file, std::int64_t expected) {
  std::int64_t size = 0;
  do {
    if (size > runtime::usable_memory_bytes() / 3) {
      fail("it is more than {} bytes long, which is too much to hold; a file would be mapped",
           size);
    }
    runtime::Buffer larger(std::max({least_read_bytes, expected + 1, 2 * size}));
    std::copy_n(buffer_.data(), size, larger.data());
    buffer_ = std::move(larger);
    size += std::fread(buffer_.data() + size, 1, buffer_.size() - size, file);
  } while (size == buffer_.size());
  check_system(std::ferror(file) == 0);
  bytes_.data = {reinterpret_cast<const char*>(buffer_.data()), static_cast<std::size_t>(size)};
}

OutputFile::OutputFile(const std::string& path) {
  struct stat status{};
  const bool exists = stat(path.c_str(), &status) == 0;
  if (is_standard_output(path) || (exists && !S_ISREG(status.st_mode))) {
    file_.reset(is_standard_output(path) ? stdout : std::fopen(path.c_str(), "wbe"));
    check_system(file_ != nullptr);
    return;
  }

  // As when a file is overwritten, a link to it is followed and its permissions hold and are kept.
  std::error_code error;
  destination_ = std::filesystem::weakly_canonical("." / std::filesystem::path(path), error);
  if (error) {
    fail("{}", error.message());
  }
  check_system(!exists || access(destination_.c_str(), W_OK) == 0);
  temporary_ = destination_.parent_path() / fmt::format(".frit-{:08x}.tmp", std::random_device()());
  // A file without a name vanishes even if the process is killed. Not every file system has them.
  const int unnamed =
      open(destination_.parent_path().c_str(), O_TMPFILE | O_RDWR | O_CLOEXEC, 0666);
  is_unnamed_ = unnamed >= 0 && access(link_to(unnamed).c_str(), F_OK) == 0;
  if (unnamed >= 0 && !is_unnamed_) {
    close(unnamed);
  }
  file_.reset(is_unnamed_ ? fdopen(unnamed, "w+b") : std::fopen(temporary_.c_str(), "w+bxe"));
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

bool OutputFile::is_terminal() const {
  return isatty(fileno(file_.get())) != 0;
}

void OutputFile::write(std::string_view bytes) {
  check_system(bytes.empty() || std::fwrite(bytes.data(), bytes.size(), 1, file_.get()) == 1);
}

void OutputFile::write_elements(const Tensor& x) {
  const std::int64_t offset = temporary_.empty() ? 0 : std::ftell(file_.get());
  const bool is_ready = x.is_evaluated() && x.is_contiguous();
  if (temporary_.empty() || is_ready ||
      std::cmp_less(x.nbytes(), engine::least_mapped_file_bytes) ||
      offset % itemsize(x.dtype()) != 0) {
    Sink::write_elements(x);
    engine::Handle::cell(x)->note_use();  // its file may have changed meanwhile
    return;
  }
  check_system(std::fflush(file_.get()) == 0);
  // A full disk must be found now: later, it would be a signal.
  errno = posix_fallocate(fileno(file_.get()), offset, x.nbytes());
  check_system(errno == 0);
  const std::shared_ptr<void> pages =
      engine::map_for_writing(fileno(file_.get()), offset, x.nbytes());
  engine::evaluate_into(pages.get(), x);
  check_system(std::fseek(file_.get(), 0, SEEK_END) == 0);
}

void OutputFile::commit() {
  check_system(std::fflush(file_.get()) == 0);
  if (temporary_.empty()) {
    return;
  }
  check_system(fsync(fileno(file_.get())) == 0);
  check_system(!is_unnamed_ || linkat(AT_FDCWD, link_to(fileno(file_.get())).c_str(), AT_FDCWD,
                                      temporary_.c_str(), AT_SYMLINK_FOLLOW) == 0);
  check_system(std::fclose(file_.release()) == 0);
  check_system(std::rename(temporary_.c_str(), destination_.c_str()) == 0);
  temporary_.clear();
}

}  // namespace frit::io
