#pragma once

#include <cstdint>
#include <exception>
#include <functional>
#include <stop_token>
#include <thread>

namespace frit {

namespace runtime {
class Job;
}

/// Ends work whose `Watch` was asked to stop. It is no `Error`, since the program is not at fault.
class Interrupted : public std::exception {
public:
  const char* what() const noexcept override { return "interrupted"; }
};

/// How far the outermost job under way has come: a loop of the language, or else a kernel.
struct Progress {
  std::int64_t done = 0;
  std::int64_t total = 0;  ///< 0 if it is not known
};

/// For as long as it lives, the work that this thread asks of frit can be stopped and followed.
///
///     const frit::Watch watch(source.get_token());
///     eval(y);  // throws frit::Interrupted soon after source.request_stop()
///
/// An interrupted expression can be evaluated again, and an interrupted assignment leaves its
/// destination as it was. Watches nest: any one's token stops the work, and each hears of progress.
class Watch {
public:
  /// It is called on this thread, between tasks and as often as every step of a loop. It must not
  /// throw, or use tensors.
  using Listener = std::function<void(Progress)>;

  explicit Watch(std::stop_token token, Listener listener = {});
  Watch(const Watch&) = delete;
  Watch& operator=(const Watch&) = delete;
  ~Watch();

  /// Throws `Interrupted` if a watch over this thread was asked to stop. Long loops of your own can
  /// call it too, in the body of a `parallel_for` as well.
  static void check();
  /// Whether `check` could ever throw here.
  static bool can_stop();

private:
  friend class runtime::Job;

  std::stop_token token_;
  Listener listener_;
  std::thread::id thread_ = std::this_thread::get_id();
  Watch* outer_;
  const runtime::Job* outermost_job_ = nullptr;
};

}  // namespace frit
