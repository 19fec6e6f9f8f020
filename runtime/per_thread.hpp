#pragma once

#include <pthread.h>

#include <utility>

namespace frit::runtime {

/// The calling thread's own `T`, made on first use. Unlike a `thread_local`, it is still there for
/// the destructors of the host's static and thread-local objects, which may evaluate: a thread's
/// keys are destroyed after those, and not at all when the process exits.
template <class T>
T& per_thread() {
  static constinit thread_local T* instance = nullptr;
  if (instance == nullptr) [[unlikely]] {
    // Unlike a static's initializer, this is begun afresh in a child if a fork cut it short.
    static constinit pthread_once_t once = PTHREAD_ONCE_INIT;
    static constinit pthread_key_t key = 0;
    pthread_once(&once, [] {
      pthread_key_create(&key, [](void* /*own*/) { delete std::exchange(instance, nullptr); });
    });
    instance = new T;
    pthread_setspecific(key, instance);
  }
  return *instance;
}

}  // namespace frit::runtime
