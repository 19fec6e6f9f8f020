#pragma once

#include <stdexcept>

namespace frit {

/// A fault in the caller's program or data. The message names the cause.
class Error : public std::runtime_error {
public:
  using std::runtime_error::runtime_error;
};

}  // namespace frit
