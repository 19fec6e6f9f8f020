#include <unistd.h>

#include <CLI/CLI.hpp>
#include <iostream>
#include <optional>
#include <string>
#include <vector>

#include <frit/formats.hpp>
#include <frit/language.hpp>

#include "bench_command.hpp"
#include "bindings.hpp"
#include "program_text.hpp"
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
  frit -e 'mean(x, axis=0) * k' x=data.npy k=2.5 -o out.npy
  frit -e 'mean(t["price"][t["city"] == "Oslo"])' t=prices.csv
  frit -e 'median(x, axis=0).astype(uint8)' x='frame*.png' -o still.png
  seq 100 | frit -e 'cumsum(x)' x=- -o - --format csv
  frit -e 'x = linspace(0, 1, 1000); explain(exp(x) / sum(exp(x)))'
  frit -e 'help(var)'

Exit status: 0; 1 for an error in the program or its data; 2 for wrong usage.)";

struct Request {
  std::optional<std::string> text;
  std::optional<std::string> path;
  std::vector<std::string> bindings;
  std::optional<std::string> output;
  std::string format;
  bool json = false;
  bool reference = false;
};

// With no stop token: Ctrl-C ends the process, and there is nothing to keep intact.
void run_program(frit::Interpreter& interpreter, std::string_view text, frit::RunOptions options,
                 const Request& request) {
  frit::command::ProgressLine progress;
  const frit::Watch watch({}, progress.listener("computing"));
  std::optional<frit::FileContents> result;
  if (request.output) {
    options.take_last = [&](frit::FileContents last) { result = std::move(last); };
  }
  interpreter.run(text, options);
  if (request.output) {
    frit::command::save_result(*request.output, request.format, result);
  }
}

/// Tells the program's file from the bindings.
void sort_arguments(const std::vector<std::string>& arguments, Request& request) {
  for (const std::string& argument : arguments) {
    if (frit::command::is_binding(argument)) {
      request.bindings.push_back(argument);
    } else if (request.text || request.path) {
      throw CLI::ValidationError(
          argument,
          "one program excludes another; to bind a file, write NAME=FILE, and quote a pattern");
    } else {
      request.path = argument;
    }
  }
  const bool reads_program = !request.text && request.path.value_or("-") == "-";
  const bool has_prompt = reads_program && !request.path && isatty(STDIN_FILENO) != 0;
  if (const auto fault = frit::command::conflict_in(request.bindings, reads_program)) {
    throw CLI::ValidationError(*fault);
  }
  if (has_prompt && request.output) {
    throw CLI::ValidationError("-o needs a program");
  }
}

void serve(const Request& request) {
  frit::Interpreter interpreter(std::cout,
                                {.json = request.json, .screen = frit::command::output_screen});
  for (const std::string& binding : request.bindings) {
    frit::command::bind(interpreter, binding);
  }
  if (request.reference) {
    std::cout << frit::language_reference();
  } else if (request.text) {
    run_program(interpreter, *request.text, {.name = "<command line>", .print_last = true},
                request);
  } else if (request.path && request.path != "-") {
    run_program(interpreter, frit::command::read_program(*request.path), {.name = *request.path},
                request);
  } else if (request.path || isatty(STDIN_FILENO) == 0) {
    run_program(interpreter, frit::command::read_program("-"), {.name = "<stdin>"}, request);
  } else {
    frit::command::run_prompt(interpreter);
  }
}

int run(int argc, char** argv) {
  Request request;
  CLI::App app("Runs NumPy programs as fused, compiled, parallel kernels.", "frit");
  std::vector<std::string> arguments;
  app.add_option("arguments", arguments,
                 "A program's file, where - is standard input; and NAME=VALUE for each number, "
                 "file, pattern of files or - to bind")
      ->type_name("");
  app.add_option_function<std::string>(
         "-e", [&](const std::string& text) { request.text = text; },
         "Run this program, and print its last expression")
      ->type_name("PROGRAM");
  CLI::Option* output =
      app.add_option("-o", request.output, "Save the last expression; - is standard output")
          ->type_name("FILE");
  app.add_option("--format", request.format, "The format for -o, in place of its extension")
      ->type_name("EXTENSION")
      ->needs(output);
  app.add_flag("--json", request.json, "Make timeit print one line of JSON");
  app.add_flag("--reference", request.reference, "Print every function, in Markdown");
  app.set_version_flag("--version", "frit " FRIT_VERSION);
  const auto run_bench = frit::command::add_bench_command(app);
  app.footer(examples);
  try {
    app.parse(argc, argv);
    frit::add_common_formats();
    if (app.got_subcommand("bench")) {
      run_bench();
    } else {
      sort_arguments(arguments, request);
      serve(request);
    }
    if (!std::cout.flush()) {
      throw frit::Error("frit: error: the output cannot be written");
    }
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
