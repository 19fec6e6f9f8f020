#pragma once

#include <stop_token>

#include <frit/watch.hpp>

namespace frit::testing {

/// Whether the work ends in `Interrupted`, when it is stopped at the first report of progress that
/// `should_stop` accepts.
template <class Condition, class Work>
bool stops_when(Condition should_stop, const Work& work) {
  const std::stop_source source;
  const Watch watch(source.get_token(), [&](Progress progress) {
    if (should_stop(progress)) {
      source.request_stop();
    }
  });
  try {
    work();
  } catch (const Interrupted&) {
    return true;
  }
  return false;
}

}  // namespace frit::testing
