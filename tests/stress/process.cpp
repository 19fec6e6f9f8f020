#include "process.hpp"

#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstring>
#include <fstream>
#include <future>
#include <vector>

namespace frit::testing {

std::string outcome_in_child(const std::function<bool()>& work) {
  constexpr unsigned seconds_until_hung = 60;
  std::fflush(nullptr);
  const pid_t child = fork();
  if (child == 0) {
    // doctest would report these as its own.
    for (const int signal : {SIGSEGV, SIGABRT, SIGFPE}) {
      std::signal(signal, SIG_DFL);
    }
    alarm(seconds_until_hung);
    try {
      _exit(work() ? 0 : 1);
    } catch (const std::exception& error) {
      std::fprintf(stderr, "%s\n", error.what());
      _exit(2);
    }
  }
  int status = 0;
  if (child < 0 || waitpid(child, &status, 0) != child) {
    return "not started";
  }
  if (WIFSIGNALED(status)) {
    return WTERMSIG(status) == SIGALRM ? "hung" : strsignal(WTERMSIG(status));
  }
  return WEXITSTATUS(status) == 0 ? "ok" : "exit status " + std::to_string(WEXITSTATUS(status));
}

void on_threads(int count, const std::function<void(int)>& work) {
  std::promise<void> start;
  const std::shared_future<void> started = start.get_future();
  std::vector<std::future<void>> threads;
  threads.reserve(count);
  for (int number = 0; number < count; ++number) {
    threads.push_back(std::async(std::launch::async, [&work, started, number] {
      started.wait();
      work(number);
    }));
  }
  start.set_value();
  for (std::future<void>& thread : threads) {
    thread.get();
  }
}

void on_stack_of(std::size_t bytes, const std::function<void()>& work) {
  std::packaged_task<void()> task(work);
  const auto run = [](void* given) -> void* {
    (*static_cast<std::packaged_task<void()>*>(given))();
    return nullptr;
  };
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, bytes);
  pthread_t thread{};
  const int error = pthread_create(&thread, &attributes, run, &task);
  pthread_attr_destroy(&attributes);
  if (error != 0) {
    throw std::system_error(error, std::generic_category());
  }
  pthread_join(thread, nullptr);
  task.get_future().get();
}

std::int64_t resident_bytes() {
  std::int64_t total_pages = 0;
  std::int64_t resident_pages = 0;
  std::ifstream("/proc/self/statm") >> total_pages >> resident_pages;
  return resident_pages * getpagesize();
}

}  // namespace frit::testing
