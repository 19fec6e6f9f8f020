#pragma once

#include <functional>

namespace CLI {
class App;
}

namespace frit::command {

/// Adds `frit bench`. Returns what carries it out, once the arguments are parsed.
std::function<void()> add_bench_command(CLI::App& app);

}  // namespace frit::command
