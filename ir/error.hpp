#pragma once

#include <fmt/core.h>

#include <frit/error.hpp>

namespace frit {

template <class... Arguments>
[[noreturn]] void fail(fmt::format_string<Arguments...> message, Arguments&&... arguments) {
  throw Error(fmt::format(message, std::forward<Arguments>(arguments)...));
}

}  // namespace frit
