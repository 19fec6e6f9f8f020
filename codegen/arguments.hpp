#pragma once

#include <map>
#include <optional>
#include <vector>

#include "codegen/control.hpp"
#include "codegen/memory.hpp"
#include "ir/nest.hpp"

namespace frit::codegen {

/// What holds inside one step of one loop.
struct Scope {
  Lanes lanes;
  std::optional<ir::VariableId> vector_variable;
  ir::VariableId innermost = ir::Variables::task;
  std::vector<llvm::Value*> positions;  // by stream: a pointer, or for an index a number
  Value live_lanes;                     // how many of the lanes are not masked
  std::optional<Value> row;  // the lane of an outer loop that an inner one is running for
  const ir::Segments* segments = nullptr;  // of the loop around this step
  std::map<int, Tuple> scans;              // by fold, the accumulators before this step
};

/// What a nest's function is given, and the addresses that follow from it.
class Arguments {
public:
  Arguments(const ir::Nest& nest, llvm::Function& function, Builder& builder)
      : nest_(nest), function_(function), builder_(builder) {}

  llvm::Value* frame() const { return function_.getArg(1); }
  llvm::Value* scratch() const { return function_.getArg(2); }
  Value task() const { return integer(function_.getArg(3)); }
  Value begin() const { return integer(function_.getArg(4)); }
  Value end() const { return integer(function_.getArg(5)); }
  Value integer(llvm::Value* number) const { return {&builder_, int64, {number}}; }

  llvm::Value* word(ir::Quantity quantity);
  Value quantity(ir::Quantity quantity);
  void open_streams(Scope& scope);
  std::optional<Value> stride_of(int stream, std::optional<ir::VariableId> variable);
  void advance_streams(Scope& scope, ir::VariableId variable, const Value& position);
  /// The stream's place; with no stride if it is the same in every lane.
  Place place_of(int stream, const Scope& scope);

private:
  const ir::Nest& nest_;
  llvm::Function& function_;
  Builder& builder_;
  std::map<std::int64_t, llvm::Value*> loaded_arguments_;
};

}  // namespace frit::codegen
