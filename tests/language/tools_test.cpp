#include <filesystem>
#include <fstream>

#include "engine/language/examples.hpp"
#include "engine/language/library.hpp"
#include "language/run.hpp"
#include "support.hpp"

namespace frit::testing {
namespace {

TEST_CASE("every function has an example that runs") {
  const language::Library& library = language::Library::instance();
  for (const language::Topic& topic : library.topics()) {
    for (const std::string& name : topic.names) {
      const language::Builtin* function = library.find(name)->get<language::Builtin>();
      if (function == nullptr || function->path != name) {
        continue;
      }
      const std::optional<language::Example> example = language::example_for(name);
      CHECK_MESSAGE(example, name, " needs a line in engine/language/examples.cpp");
      if (example && example->can_run) {
        const std::string cause = cause_of(example->code);
        CHECK_MESSAGE(cause.empty(), example->code, ": ", cause);
      }
    }
  }
}

TEST_CASE("describe passes over NaNs, and over the data once") {
  CHECK(output_of("describe([1, nan, 3])") ==
        "description(count=2, nans=1, min=1.0, max=3.0, mean=2.0, std=1.0)\n");
  CHECK(output_of("describe([[1, 5], [3, 5]], axis=0)") ==
        "description(count=[2 2], nans=[0 0], min=[1 5], max=[3 5], mean=[2. 5.], std=[1. 0.])\n");
  CHECK(output_of("describe([])") ==
        "description(count=0, nans=0, min=nan, max=nan, mean=nan, std=nan)\n");

  std::ostringstream output;
  Interpreter interpreter(output);
  const Tensor x = uniform({1 << 20});
  eval(x);
  interpreter.set("x", x);
  CHECK(count([&] { interpreter.run("describe(x)"); }).kernels == 1);
}

TEST_CASE("showing an array again computes only its corners again") {
  const Tensor y = exp(uniform({100'000}));
  CHECK(to_string(y) == to_string(y));
  CHECK(!y.is_evaluated());
}

TEST_CASE("print options belong to one interpreter") {
  std::ostringstream output;
  Interpreter interpreter(output);
  interpreter.run("set_printoptions(precision=2)");
  CHECK(output_of("array([1 / 3])") == "[0.33333333]\n");
  interpreter.run("print(array([1 / 3]))");
  CHECK(output.str() == "[0.33]\n");
}

TEST_CASE("hist draws the finite elements") {
  CHECK(output_of("hist([0, 1, 1, 4, nan, inf], bins=2)") ==
        "0 to 2  3 " + repeated("█", 69) + "\n2 to 4  1 " + repeated("█", 23) + "\n");
}

TEST_CASE("plot joins its points, and scatter and NaN do not") {
  const auto marks = [](std::string_view program) {
    const std::string text = output_of(program);
    std::size_t found = 0;
    for (std::size_t at = 0; at + 1 < text.size(); ++at) {
      found += text[at] == '\xe2' && (text[at + 1] & 0xfc) == 0xa0 ? 1 : 0;
    }
    return found;
  };
  CHECK(marks("scatter([0, 1], [0, 1])") == 2);
  CHECK(marks("plot([0, nan, 1])") == 2);
  CHECK(marks("plot([0, 1])") > 70);
  CHECK(output_of("plot([0, 1])").find("  0 ┤⣀") != std::string::npos);
  CHECK(cause_of("plot([1, 2], [1])").ends_with("does not match y of shape (1,)"));
}

TEST_CASE("a long line keeps its peaks") {
  for (const char* place : {"123457", "1000002"}) {
    CHECK(output_of(std::string("plot((arange(1000003) == ") + place + ") * 70)")
              .starts_with("70 ┤"));
  }
}

TEST_CASE("imshow shades from the least to the greatest") {
  CHECK(output_of("imshow([[1, 2, 3]])") ==
        repeated("    ++++@@@@\n", 2) + "shape (1, 3), from 1 to 3\n");
  CHECK(output_of("imshow(arange(1e6)[:, None] + arange(1e6))").size() < 2000);
}

TEST_CASE("a chart goes to a file") {
  const std::string path = std::filesystem::temp_directory_path() /
                           ("frit-" + std::to_string(std::random_device()()) + ".svg");
  CHECK(output_of("plot([1, 2], title='a < b', file='" + path + "')").empty());
  std::ostringstream text;
  text << std::ifstream(path).rdbuf();
  CHECK(text.str().find("a &lt; b") != std::string::npos);
  std::filesystem::remove(path);
  CHECK(cause_of("hist([1], file='h.gif')").ends_with("a chart goes to a .svg file"));
}

TEST_CASE("an f-string may hold its own kind of quote, as since Python 3.12") {
  CHECK(output_of(R"(t = {"a": 2}; print(f"{t["a"]}{t["a"]:02}"))") == "202\n");
}

TEST_CASE("an error in an f-string points into it") {
  CHECK(
      error_of(std::string_view("f'a {1 / 0}'")).starts_with("test:1:8: error: division by zero"));
  CHECK(!cause_of(repeated("f'{", 5000) + "1" + repeated("}'", 5000)).empty());
}

}  // namespace
}  // namespace frit::testing
