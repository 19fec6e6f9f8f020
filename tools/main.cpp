#include <unistd.h>

#include <CLI/CLI.hpp>
#include <array>
#include <cerrno>
#include <cstring>
#include <fstream>
#include <iostream>
#include <optional>
#include <string>

#include <frit/formats.hpp>
#include <frit/language.hpp>

#include "progress.hpp"
#include "prompt.hpp"
#include "terminal.hpp"

namespace {

constexpr int error_in_program = 1;
constexpr int wrong_usage = 2;

constexpr const char* examples =
    R"(With no program, frit reads standard input, or gives a prompt on a terminal.

Examples:
  frit -e 'sum(arange(10))'
  frit -e 'x = load("x.npy"); save("z.npy", (x - mean(x, axis=0)) / std(x, axis=0))'
  frit -e 'x = linspace(0, 1, 1000); explain(exp(x) / sum(exp(x)))'
  frit -e 'help(var)'

Exit status: 0; 1 for an error in the program or its data; 2 for wrong usage.)";

struct Request {
  std::optional<std::string> text;
  std::optional<std::string> path;
  bool json = false;
  bool reference = false;
};

// Stops just past the limit, for the interpreter to refuse, since the stream may be endless.
std::string read_program(std::istream& stream, const std::string& name) {
  std::string text;
  std::array<char, 16384> block{};
  while (stream && text.size() <= frit::max_program_bytes) {
    stream.read(block.data(), block.size());
    text.append(block.data(), stream.gcount());
  }
  if (!stream && !stream.eof()) {
    throw CLI::FileError("cannot read " + name + ": " + std::strerror(errno));
  }
  return text;
}

// With no stop token: Ctrl-C ends the process, and there is nothing to keep intact.
void run_program(frit::Interpreter& interpreter, std::string_view text,
                 const frit::RunOptions& options) {
  frit::command::ProgressLine progress;
  const frit::Watch watch({}, progress.listener("computing"));
  interpreter.run(text, options);
}

void serve(const Request& request) {
  frit::Interpreter interpreter(std::cout,
                                {.json = request.json, .screen = frit::command::output_screen});
  if (request.reference) {
    std::cout << frit::language_reference();
  } else if (request.text) {
    run_program(interpreter, *request.text, {.name = "<command line>", .print_last = true});
  } else if (request.path && request.path != "-") {
    std::ifstream file(*request.path);
    run_program(interpreter, read_program(file, *request.path), {.name = *request.path});
  } else if (request.path || isatty(STDIN_FILENO) == 0) {
    run_program(interpreter, read_program(std::cin, "standard input"), {.name = "<stdin>"});
  } else {
    frit::command::run_prompt(interpreter);
  }
  if (!std::cout.flush()) {
    throw frit::Error("frit: error: the output cannot be written");
  }
}

int run(int argc, char** argv) {
  Request request;
  CLI::App app("Runs NumPy programs as fused, compiled, parallel kernels.", "frit");
  CLI::Option* file = app.add_option("file", request.path, "A program to run; - is standard input");
  app.add_option_function<std::string>(
         "-e", [&](const std::string& text) { request.text = text; },
         "Run this program, and print its last expression")
      ->type_name("PROGRAM")
      ->excludes(file);
  app.add_flag("--json", request.json, "Make timeit print one line of JSON");
  app.add_flag("--reference", request.reference, "Print every function, in Markdown");
  app.set_version_flag("--version", "frit " FRIT_VERSION);
  app.footer(examples);
  try {
    app.parse(argc, argv);
    frit::add_common_formats();
    serve(request);
    return 0;
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : wrong_usage;
  }
}

}  // namespace

int main(int argc, char** argv) {
  try {
    return run(argc, argv);
  } catch (const frit::Error& error) {
    frit::command::print_error(error.what());
  } catch (const std::exception& error) {
    frit::command::print_error(std::string("frit: error: ") + error.what());
  }
  return error_in_program;
}
