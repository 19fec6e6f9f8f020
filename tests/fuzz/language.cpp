// Any text, as a program and as a formula, must run or be refused with an error, and must stop when
// it is asked to.

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <ctime>
#include <sstream>

#include <frit/formula.hpp>
#include <frit/frit.hpp>
#include <frit/language.hpp>
#include <frit/watch.hpp>

#include "engine/io/file.hpp"
#include "runtime/buffer_source.hpp"

namespace {

/// Refuses the large buffers that a few bytes of input may rightly ask for.
class SmallBuffers final : public frit::runtime::BufferSource {
public:
  SmallBuffers() { frit::runtime::buffer_source = this; }

  /// Exactly the bytes asked for, so that the sanitizer knows where they end.
  void* take(std::int64_t bytes) override {
    if (bytes > 8 << 20) {
      throw frit::runtime::OutOfMemory(bytes);
    }
    return operator new(bytes, alignment);
  }

  bool give_back(void* block) noexcept override {
    operator delete(block, alignment);
    return true;
  }

private:
  static constexpr std::align_val_t alignment{frit::runtime::Buffer::alignment};
};

/// Small arrays under the names that the conformance cases use, since those are the seeds.
const auto& inputs() {
  using namespace frit;
  const auto steps = [](const Shape& shape, DType dtype) {
    return astype(reshape(arange(shape.product()) * 7 % 11 - 2, shape), dtype).copy();
  };
  static const std::vector<std::pair<std::string, Tensor>> all{
      {"v", steps({20}, float32)},
      {"w", steps({20}, float64)},
      {"k", steps({20}, int32)},
      {"m", steps({5, 6}, float32)},
      {"t", steps({2, 3, 2, 4}, float64)},
      {"points", steps({7, 3}, float64)},
      {"img", steps({6, 8}, uint8)},
      {"big", steps({5000}, float32)},
      {"edge_int64", steps({5}, int64)},
      {"edge_complex64", steps({5}, complex64)},
      {"edge_float16", steps({5}, float16)},
      {"edge_bool", steps({3}, bool_)}};
  return all;
}

constexpr const char* no_files = "the fuzzer has no files";

bool is_cut_off_from_files() {
  return std::ranges::all_of(std::array{"load('a.npy')", "save('a.npy', ones(1))"}, [](auto text) {
    std::ostringstream output;
    try {
      frit::Interpreter(output).run(text);
    } catch (const frit::Error& error) {
      return std::strstr(error.what(), no_files) != nullptr;
    }
    return false;
  });
}

void run_as_program(std::string_view text) {
  std::ostringstream output;
  frit::Interpreter interpreter(output);
  for (const auto& [name, tensor] : inputs()) {
    interpreter.set(name, tensor.copy());
  }
  frit::is_unfinished(text);
  interpreter.run(text, {.print_last = true});
}

/// Its result must have the form that `check` foretold, and its arguments must stay as they were.
void run_as_formula(std::string_view text) {
  using namespace frit;
  const FormulaOptions options{
      .constants = {{"n", 3}},
      .functions = {{"f", [](Tensor x, Operand by) { return std::move(x) * std::move(by); }}},
      .memory_limit = 4 << 20};
  const std::vector<std::string> names = free_names(text, options);
  std::vector<Tensor> originals;
  std::vector<Tensor> arguments;
  std::vector<Form> forms;
  for (const std::string& name : names) {
    const auto known = std::ranges::find(inputs(), name, &std::pair<std::string, Tensor>::first);
    const Tensor& input = (known != inputs().end() ? *known : inputs().front()).second;
    originals.push_back(input);
    arguments.push_back(input.copy());
    forms.push_back({input.dtype(), input.shape()});
  }

  const Formula formula = compile(text, names, options);
  const std::optional<Form> foretold = formula.check(forms);
  const Tensor result = formula.call(arguments);
  const auto have_same_bytes = [](const Tensor& a, const Tensor& b) {
    return std::memcmp(a.raw_data(), b.raw_data(), a.nbytes()) == 0;
  };
  if ((foretold && *foretold != Form{result.dtype(), result.shape()}) ||
      !std::ranges::equal(arguments, originals, have_same_bytes)) {
    std::abort();
  }
}

/// Gives it a tenth of a second, and lets through what no text should cause.
void attempt(void (*run)(std::string_view), std::string_view text) {
  std::stop_source source;
  const std::clock_t deadline = std::clock() + CLOCKS_PER_SEC / 10;
  const frit::Watch watch(source.get_token(), [&](const frit::Progress& /*progress*/) {
    if (std::clock() > deadline) {
      source.request_stop();
    }
  });
  try {
    run(text);
  } catch (const frit::Error& error) {
    // A message also quotes the text.
    if (std::strstr(error.what(), "internal error") != nullptr &&
        text.find("internal") == std::string_view::npos) {
      throw;
    }
  } catch (const frit::Interrupted&) {  // NOLINT(bugprone-empty-catch)
  }
}

}  // namespace

// These take the place of the three ways by which a program reaches files.
frit::io::InputFile::InputFile(const std::string& /*path*/, bool /*may_map*/) {
  throw Error(no_files);
}

frit::io::OutputFile::OutputFile(const std::string& /*path*/) {
  throw Error(no_files);
}

frit::FileContents frit::load_stack(const std::string& /*pattern*/,
                                    const LoadOptions& /*options*/) {
  throw Error(no_files);
}

extern "C" int LLVMFuzzerInitialize(int* /*count*/, char*** /*arguments*/) {
  [[maybe_unused]] static const auto* const buffers = new SmallBuffers;
  inputs();  // before any deadline runs
  if (!is_cut_off_from_files()) {
    std::abort();
  }
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const char* text, std::size_t size) {
  attempt(run_as_program, {text, size});
  attempt(run_as_formula, {text, size});
  return 0;
}
