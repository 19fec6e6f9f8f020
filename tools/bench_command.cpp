#include "bench_command.hpp"

#include <CLI/CLI.hpp>
#include <algorithm>
#include <cmath>
#include <iostream>
#include <iterator>
#include <memory>
#include <string>
#include <vector>

#include <frit/benchmark.hpp>
#include <frit/benchmark_files.hpp>

#include "bindings.hpp"
#include "program_text.hpp"
#include "progress.hpp"

namespace frit::command {
namespace {

constexpr std::size_t longest_name = 40;
constexpr double largest_size = 1e15;
constexpr int most_threads = 1024;
constexpr int progress_steps = 1000;

constexpr const char* details =
    R"(An input is NAME=FILE, or NAME=DTYPE[EXTENTS] and then optionally a distribution and a layout.
Extents and programs may use the size, n. The distribution is a method of a random generator, such
as normal(0,3) or integers(0,256). The layout is c, fortran, reversed, stepped or unaligned.

A program's last statement gives its results. If that is a def, only a call of it is timed.

Examples:
  frit bench -i 'x=float32[n]' -e 'x * tanh(x) + 1'
  frit bench -i 'x=float32[n,1000] normal(0,3)' -n 10,1e3,1e4 -t 1,2 softmax.frit -o chart.svg
  frit bench -i x=data.npy -e 'sum(exp(x) * x)' -e 'sum(materialize(exp(x)) * x)' -o after.json
  frit bench --compare before.json after.json
  frit bench --roofline)";

struct Request {
  bench::Benchmark benchmark;
  std::vector<std::string> paths;
  std::vector<std::string> texts;
  std::vector<std::string> inputs;
  std::vector<std::string> bindings;  // inputs without -i
  std::vector<double> sizes;
  std::vector<std::string> outputs;
  std::vector<std::string> compared;
  bool cold = false;
  bool json = false;
  bool csv = false;
};

/// Makes a fault in an option's value wrong usage, and not an error in the program.
template <class Check>
CLI::Validator accepted_by(Check check) {
  return {[check](const std::string& value) -> std::string {
            try {
              check(value);
              return "";
            } catch (const Error& error) {
              return error.what();
            }
          },
          ""};
}

void check_size(const std::string& text) {
  char* end = nullptr;
  const double size = std::strtod(text.c_str(), &end);
  if (*end != '\0' || !(size >= 1 && size <= largest_size) || size != std::floor(size)) {
    throw Error("a size is a whole number from 1 to 1e15, and not " + text);
  }
}

/// A lone program is "fused". Of several, each is known by its path or, if that is short, its text.
std::vector<bench::Variant> variants_of(const Request& request) {
  std::vector<bench::Variant> variants;
  const auto add = [&](std::string name, std::string text, std::string source_name) {
    if (request.paths.size() + request.texts.size() == 1) {
      name = "fused";
    } else if (name.empty() || std::ranges::count(variants, name, &bench::Variant::name) > 0) {
      name = "program " + std::to_string(variants.size() + 1);
    }
    variants.push_back(bench::program(std::move(name), std::move(text), std::move(source_name)));
  };
  for (const std::string& path : request.paths) {
    add(path, read_program(path), path);
  }
  for (const std::string& text : request.texts) {
    add(text.size() <= longest_name ? text : "", text, "<command line>");
  }
  return variants;
}

bench::Report measure(const Request& request) {
  bench::Benchmark benchmark = request.benchmark;
  benchmark.variants = variants_of(request);
  if (benchmark.variants.empty() && !benchmark.surveys_machine) {
    throw CLI::RequiredError("a program to time (a file, or -e), --roofline or --compare");
  }
  for (const auto& descriptions : {request.inputs, request.bindings}) {
    std::ranges::transform(descriptions, std::back_inserter(benchmark.inputs), bench::parse_input);
  }
  if (!request.sizes.empty()) {
    benchmark.sizes.assign(request.sizes.begin(), request.sizes.end());
  }
  benchmark.caches = request.cold ? bench::Caches::cold : bench::Caches::warm;
  ProgressLine progress;
  benchmark.on_progress = [&](std::string_view activity, double fraction) {
    progress.show(activity, {std::lround(fraction * progress_steps), progress_steps});
  };
  return bench::run(benchmark);
}

void serve(const Request& request) {
  if (!request.compared.empty()) {
    std::cout << bench::compare(bench::load_report(request.compared[0]),
                                bench::load_report(request.compared[1]));
    return;
  }
  const bench::Report report = measure(request);
  // Printed first, so that a file that cannot be written does not lose the run.
  std::cout << (request.json  ? bench::to_json(report)
                : request.csv ? bench::to_csv(report)
                              : bench::to_table(report))
            << std::flush;
  for (const std::string& path : request.outputs) {
    bench::save_report(path, report);
  }
}

void add_options(CLI::App& command, Request& request) {
  bench::Benchmark& benchmark = request.benchmark;
  // Each use takes one argument, and leaves the next to be a file.
  const auto add_list = [&](const char* names, auto& values, const char* type, const char* help) {
    return command.add_option(names, values, help)->allow_extra_args(false)->type_name(type);
  };
  command.add_option_function<std::vector<std::string>>(
      "files",
      [&](const std::vector<std::string>& arguments) {
        for (const std::string& argument : arguments) {
          (is_binding(argument) ? request.bindings : request.paths).push_back(argument);
        }
      },
      "Programs to time, where - is standard input; and inputs, as for -i");
  add_list("-e", request.texts, "PROGRAM", "A program to time; give several to compare them");
  add_list("-i,--input", request.inputs, "INPUT",
           "An input, such as 'x=float32[n,3]' or x=data.npy")
      ->check(accepted_by(bench::parse_input));
  add_list("-n,--sizes", request.sizes, "LIST", "The values of n (default: 1e6)")
      ->delimiter(',')
      ->check(accepted_by(check_size));
  add_list("-t,--threads", benchmark.threads, "LIST", "Thread counts (default: all)")
      ->delimiter(',')
      ->check(CLI::Range(1, most_threads).description(""));
  command.add_flag("--cold", request.cold, "Empty the CPU's caches before each call");
  command.add_option("--seconds", benchmark.seconds, "For each measurement (default: 0.3)")
      ->check(CLI::Range(0.0, 60.0).description(""));
  command
      .add_flag_function(
          "--unfused,!--no-unfused",
          [&](std::int64_t count) { benchmark.adds_unfused = count > 0; },
          "Time the first program unfused too (default: if it is alone)")
      ->disable_flag_override();
  command
      .add_option("--tolerance", benchmark.tolerance,
                  "The relative difference that counts as agreement")
      ->check(CLI::Range(0.0, 1.0).description(""));
  command.add_flag_callback(
      "--no-check", [&] { benchmark.checks_agreement = false; }, "Let the results differ");
  command.add_flag("--roofline", benchmark.surveys_machine,
                   "Print this machine's bandwidth at each size");
  CLI::Option* json = command.add_flag("--json", request.json, "Print JSON instead of a table");
  command.add_flag("--csv", request.csv, "Print CSV instead of a table")->excludes(json);
  add_list("-o,--output", request.outputs, "FILE", "Also save as .json, .csv, .txt or .svg")
      ->check(accepted_by(bench::check_report_path));

  command.add_option("--compare", request.compared, "Compare two runs that were saved as JSON")
      ->expected(2)
      ->type_name("FILE");
}

}  // namespace

std::function<void()> add_bench_command(CLI::App& app) {
  const auto request = std::make_shared<Request>();
  CLI::App* command =
      app.add_subcommand("bench", "Time programs beside each other and this machine's limits");
  command->footer(details);
  add_options(*command, *request);
  return [request, command, &app] {
    for (const CLI::Option* option : app.get_options()) {
      if (option->count() > 0) {
        throw CLI::ValidationError(option->get_name(), "it cannot stand before bench");
      }
    }
    if (!request->compared.empty() && command->count_all() > request->compared.size() + 1) {
      throw CLI::ValidationError("--compare", "it takes two files and no other arguments");
    }
    serve(*request);
  };
}

}  // namespace frit::command
