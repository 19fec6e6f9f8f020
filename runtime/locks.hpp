#pragma once

#include <cstdint>
#include <mutex>

// A child process has only the thread that forked, so a lock that another thread held would stay
// locked for good. A fork therefore waits until nobody holds any of these.
namespace frit::runtime {

/// The mutexes of the whole process. A thread that holds one may take only those after it.
enum class Lock : std::uint8_t { graph, caches, files, buffers };
std::mutex& mutex_of(Lock lock);

/// Holds back a fork while this thread is in code with locks of its own, such as LLVM or BLAS, or
/// makes something on first use. Any number may live at once, and they may nest. None may be made
/// while a `Lock` is held.
class NoFork {
public:
  NoFork();
  NoFork(const NoFork&) = delete;
  ~NoFork();
};

}  // namespace frit::runtime
