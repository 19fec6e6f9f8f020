#include <sys/mman.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <filesystem>
#include <fstream>

#include <frit/watch.hpp>

#include "engine/core/mapping.hpp"
#include "process.hpp"
#include "support.hpp"

using namespace frit;
using namespace frit::testing;

namespace {

constexpr std::int64_t file_bytes = engine::least_mapped_file_bytes;
constexpr const char* changed = "was changed or lost after it was loaded";

/// Zeros but for a first byte of 7, and just large enough to be mapped.
struct File {
  File() {
    std::ofstream(path) << '\7';
    std::filesystem::resize_file(path, file_bytes);
    std::filesystem::last_write_time(
        path, std::filesystem::last_write_time(path) - std::chrono::hours(1));
  }
  File(const File&) = delete;
  ~File() { std::filesystem::remove(path); }

  Tensor load() const { return frit::load(path, {.dtype = uint8}); }
  void cut_short() const { std::filesystem::resize_file(path, 1); }

  std::string path =
      std::filesystem::temp_directory_path() / ("frit-" + std::to_string(getpid()) + ".raw");
};

/// Reads past the end of a mapping that is not frit's.
void raise_bus_error() {
  const auto* page = static_cast<const volatile char*>(
      mmap(nullptr, 1, PROT_READ, MAP_PRIVATE, fileno(std::tmpfile()), 0));
  [[maybe_unused]] const char byte = *page;
}

}  // namespace

// This comes first, since it needs a process in which no file has been mapped yet.
TEST_CASE("a bus error of the host's own goes where it would without frit") {
  const File file;
  const auto outcome_with = [&](void (*handler)(int)) {
    return outcome_in_child([&] {
      std::signal(SIGBUS, handler);
      const Tensor x = file.load();
      raise_bus_error();
      return false;
    });
  };
  CHECK(outcome_with([](int /*signal*/) { std::_Exit(0); }) == "ok");
  CHECK(outcome_with(SIG_DFL) == outcome_in_child([] {
          std::signal(SIGBUS, SIG_DFL);
          raise_bus_error();
          return false;
        }));
}

TEST_CASE("every use of a mapped file that was cut short or rewritten is an error") {
  for (const bool is_cut_short : {true, false}) {
    const File file;
    const Tensor x = file.load();
    const Tensor waiting = max(x);
    const auto compiled = compile([](const Tensor& each) { return max(each); });
    REQUIRE(compiled(x).item<int>() == 7);
    if (is_cut_short) {
      file.cut_short();
    } else {
      std::fstream(file.path) << '\5';
    }
    const Tensor destination = ones({4}, uint8).copy();
    CHECK_ERROR(eval(waiting), changed);
    CHECK_ERROR(compiled(x), changed);
    CHECK_ERROR(x(-1).item(), changed);
    CHECK_ERROR(x(slice(-4, _)).copy(), changed);
    CHECK_ERROR(eval(argmax(x)), changed);
    CHECK_ERROR(x(0) = 1, changed);
    CHECK_ERROR(destination.assign(x(slice(_, 4))), changed);
    CHECK(numbers(destination) == Numbers(4, 1));
    CHECK(max(file.load()).item<int>() == (is_cut_short ? 7 : 5));
  }
}

TEST_CASE("a file that is cut short in the middle of a kernel is an error") {
  for (const int count : {1, 3}) {
    const ThreadCount threads(count);
    const File file;
    const Tensor x = file.load();
    x(1) = 1;
    const Watch watch({}, [&](Progress /*progress*/) { file.cut_short(); });
    // Alone, this thread has a task yet to run. With others, it may have come too late for any.
    const std::string error = error_of([&] { eval(sum(x)); });
    if (count == 1 || std::filesystem::file_size(file.path) == 1) {
      CHECK(error.c_str() == doctest::Contains(changed));
    }
  }
}

TEST_CASE("a mapped file may be replaced or removed") {
  const File file;
  const Tensor x = file.load();
  save(file.path, ones({3}, uint8));
  CHECK(sum(x).item<int>() == 7);
  std::filesystem::remove(file.path);
  CHECK(sum(x).item<int>() == 7);
}
