#include <frit/evaluation.hpp>

#include "codegen/compile.hpp"
#include "engine/core/capture.hpp"
#include "engine/core/evaluate.hpp"
#include "engine/core/plan.hpp"
#include "ir/float_mode.hpp"
#include "ir/lower.hpp"
#include "ir/print.hpp"
#include "runtime/locks.hpp"

namespace frit {

std::string explain(std::span<const Tensor> tensors, Detail detail) {
  engine::Capture capture;
  capture.take(engine::cells_of(tensors), engine::Capture::Purpose::look);
  if (capture.outputs.empty()) {
    return "0 kernels: already evaluated\n";
  }
  const runtime::NoFork no_fork;
  const ir::StandardFloats standard;
  const ir::Graph graph = capture.signature.decode();
  const ir::Program program = ir::lower(graph, engine::machine());
  std::vector<const ir::Nest*> nests;
  nests.reserve(program.launches.size());
  for (const ir::Launch& launch : program.launches) {
    if (!launch.call) {
      nests.push_back(&launch.nest);
    }
  }

  std::string text = detail.ir ? ir::to_string(graph) + "\n" : "";
  text += ir::to_string(program, graph, detail.ir);
  if (detail.llvm) {
    text += "\n" + codegen::llvm_text(nests, codegen::Target::current());
  }
  if (detail.assembly) {
    text += "\n" + codegen::assembly_text(nests, codegen::Target::current());
  }
  return text;
}

std::string explain(const Tensor& tensor, Detail detail) {
  return explain({&tensor, 1}, detail);
}

}  // namespace frit
