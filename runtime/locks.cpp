#include "runtime/locks.hpp"

#include <pthread.h>

#include <array>

namespace frit::runtime {
namespace {

struct alignas(64) PaddedMutex : std::mutex {};

constinit std::array<PaddedMutex, static_cast<int>(Lock::buffers) + 1> mutexes;

// It prefers the fork, which a stream of overlapping compilations would otherwise starve.
constexpr pthread_rwlock_t open_gate = PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP;
constinit pthread_rwlock_t gate = open_gate;
thread_local int nesting = 0;

void before_fork() {
  pthread_rwlock_wrlock(&gate);
  for (std::mutex& mutex : mutexes) {
    mutex.lock();
  }
}

void after_fork() {
  for (std::mutex& mutex : mutexes) {
    mutex.unlock();
  }
  pthread_rwlock_unlock(&gate);
}

void after_fork_in_child() {
  after_fork();
  gate = open_gate;  // it still counts the threads that were waiting
}

[[maybe_unused]] const int registered =
    pthread_atfork(before_fork, after_fork, after_fork_in_child);

}  // namespace

std::mutex& mutex_of(Lock lock) {
  return mutexes[static_cast<int>(lock)];
}

NoFork::NoFork() {
  if (nesting++ == 0) {
    pthread_rwlock_rdlock(&gate);
  }
}

NoFork::~NoFork() {
  if (--nesting == 0) {
    pthread_rwlock_unlock(&gate);
  }
}

}  // namespace frit::runtime
