#include <sstream>

#include "codegen/compile.hpp"
#include "engine/core/capture.hpp"
#include "ir/lower.hpp"
#include "llc.hpp"
#include "support.hpp"

namespace frit::codegen::testing {
namespace {

std::string aarch64_assembly(const Tensor& result) {
  const Target target = Target::named("neoverse-n1", "aarch64-linux-gnu");
  engine::Capture capture;
  capture.take(std::array{engine::Handle::cell(result).get()}, engine::Capture::Purpose::look);
  const ir::Program program = ir::lower(
      capture.signature.decode(),
      {target.vector_bytes, target.vector_registers, target.masked_element_bytes, 32 << 20});
  std::vector<const ir::Nest*> nests;
  nests.reserve(program.launches.size());
  for (const ir::Launch& launch : program.launches) {
    nests.push_back(&launch.nest);
  }
  return assembly_from_llc(llvm_text(nests, target));
}

/// Whether a line has both the instruction and the arrangement of lanes.
bool uses(const std::string& assembly, const std::string& instruction, const std::string& lanes) {
  std::istringstream lines(assembly);
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with("\t" + instruction + "\t") && line.find(lanes) != std::string::npos) {
      return true;
    }
  }
  return false;
}

TEST_CASE("whole kernels for AArch64 compile to NEON vectors") {
  const Tensor x = empty({1000, 1000}, float32);
  const Tensor e = exp(x - max(x, -1, keepdims));
  const std::string softmax = aarch64_assembly(e / sum(e, -1, keepdims));
  CHECK(uses(softmax, "fmla", ".4s"));
  CHECK(uses(softmax, "fdiv", ".4s"));
  CHECK(softmax.find("expf") == std::string::npos);

  CHECK(uses(aarch64_assembly(sum(empty({1000, 1000}), 0)), "fadd", ".2d"));
  CHECK(uses(aarch64_assembly(var(x)), "fsub", ".4s"));
  CHECK(uses(aarch64_assembly(maximum(empty({100'000}, uint8), 9)), "umax", ".16b"));
}

}  // namespace
}  // namespace frit::codegen::testing
