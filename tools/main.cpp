#include <CLI/CLI.hpp>

int main(int argc, char** argv) {
  CLI::App app("Runs NumPy-style programs as fused, compiled kernels.", "frit");
  app.set_version_flag("--version", "frit " FRIT_VERSION);
  CLI11_PARSE(app, argc, argv);
}
