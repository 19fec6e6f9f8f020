#include "engine/reductions/element_function.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>

#include <frit/creation.hpp>

#include "engine/core/cell.hpp"
#include "ir/error.hpp"

namespace frit::engine {
namespace {

using Instruction = ir::Function::Instruction;

/// What an edge reads, copied so that it can be used without the graph's mutex.
struct Read {
  std::shared_ptr<Cell> source;
  std::int64_t offset = 0;
  Scalar number;
  bool is_constant = false;
};

std::vector<Read> reads_of(const Cell& cell) {
  std::vector<Read> reads;
  const std::scoped_lock lock(graph_mutex());
  reads.reserve(cell.operands.size());
  for (const Edge& edge : cell.operands) {
    reads.push_back({edge.source, edge.offset, edge.number,
                     edge.binding == Binding::constant || is_structural(edge.number)});
  }
  return reads;
}

class Transcriber {
public:
  Transcriber(std::string_view part, const std::vector<Tensor>& placeholders) : part_(part) {
    for (const Tensor& placeholder : placeholders) {
      positions_[Handle::cell(placeholder).get()] = append({.dtype = placeholder.dtype()});
    }
  }

  void add_result(const Tensor& result) {
    if (result.ndim() != 0) {
      fail(
          "{} must be elementwise, but it gives the shape {} for single elements; pass arrays as "
          "operands",
          part_, to_string(result.shape()));
    }
    walk(*Handle::cell(result));
    traced_.code.results.push_back(position_of({Handle::cell(result), Handle::offset(result)}));
  }

  /// Moves the arguments ahead of the other instructions.
  ElementFunction finish() && {
    ir::Function& code = traced_.code;
    std::vector<Instruction> ordered;
    std::vector<int> moved(code.instructions.size());
    for (const bool wants_arguments : {true, false}) {
      for (std::size_t position = 0; position < moved.size(); ++position) {
        if ((code.instructions[position].kind == Instruction::Kind::argument) == wants_arguments) {
          moved[position] = static_cast<int>(ordered.size());
          ordered.push_back(code.instructions[position]);
        }
      }
    }
    const auto renumber = [&](std::vector<int>& positions) {
      std::ranges::transform(positions, positions.begin(), [&](int old) { return moved[old]; });
    };
    for (Instruction& instruction : ordered) {
      renumber(instruction.operands);
    }
    renumber(code.results);
    code.instructions = std::move(ordered);
    return std::move(traced_);
  }

private:
  int append(Instruction instruction) {
    traced_.code.instructions.push_back(std::move(instruction));
    return static_cast<int>(traced_.code.instructions.size()) - 1;
  }

  /// Absent unless the cell depends on a placeholder.
  std::optional<int> find(const Cell* cell) const {
    const auto found = positions_.find(cell);
    return found != positions_.end() ? found->second : std::nullopt;
  }

  int add_parameter(Tensor value) {
    return append({.dtype = traced_.parameters.emplace_back(std::move(value)).dtype()});
  }

  int position_of(const Read& read) {
    if (!read.source) {
      const DType dtype = read.number.dtype();
      return read.is_constant
                 ? append(
                       {.kind = Instruction::Kind::constant, .dtype = dtype, .value = read.number})
                 : add_parameter(full({}, read.number, dtype));
    }
    if (const std::optional<int> position = find(read.source.get())) {
      return *position;
    }
    const auto [known, is_new] = captured_.try_emplace({read.source.get(), read.offset});
    if (is_new) {
      known->second =
          add_parameter(Handle::restride(Handle::whole(read.source, {}), {}, {}, read.offset));
    }
    return known->second;
  }

  void walk(const Cell& root) {
    const auto is_waiting = [&](const Cell* cell) {
      return cell != nullptr && cell->is_traced && !positions_.contains(cell);
    };
    for (std::vector<const Cell*> stack{&root}; !stack.empty();) {
      const Cell* cell = stack.back();
      if (!is_waiting(cell)) {
        stack.pop_back();
        continue;
      }
      const std::vector<Read> reads = reads_of(*cell);
      const auto next = std::ranges::find_if(
          reads, [&](const Read& read) { return is_waiting(read.source.get()); });
      if (next != reads.end()) {
        stack.push_back(next->source.get());
      } else {
        positions_[cell] = transcribe(cell->definition, reads);
      }
    }
  }

  std::optional<int> transcribe(const ir::Definition& definition, const std::vector<Read>& reads) {
    // An enclosing `compile` traces values too, and to this function they are parameters.
    if (std::ranges::none_of(
            reads, [&](const Read& read) { return find(read.source.get()).has_value(); })) {
      return std::nullopt;
    }
    if (definition.primitive != ir::Primitive::map || definition.shape.product() != 1) {
      fail(
          "{} must be elementwise: it cannot reduce, index or join its arguments, or mix them "
          "with an array that is not an operand",
          part_);
    }
    if (definition.fault != ir::Fault::none) {
      fail("{} cannot hold an operation that may fail, such as an integer to a signed power",
           part_);
    }
    Instruction instruction{
        .kind = Instruction::Kind::operation, .dtype = definition.dtype, .op = definition.op};
    for (const Read& read : reads) {
      instruction.operands.push_back(position_of(read));
    }
    return append(std::move(instruction));
  }

  std::string_view part_;
  ElementFunction traced_;
  std::map<const Cell*, std::optional<int>> positions_;
  std::map<std::pair<const Cell*, std::int64_t>, int> captured_;
};

}  // namespace

Tensor make_placeholder(DType dtype) {
  auto cell = make_cell(dtype);
  cell->is_traced = true;
  return Handle::as_result(Handle::whole(std::move(cell), {}));
}

ElementFunction element_function(std::string_view part, const std::vector<Tensor>& placeholders,
                                 const std::vector<Tensor>& results) {
  Transcriber transcriber(part, placeholders);
  for (const Tensor& result : results) {
    transcriber.add_result(result);
  }
  return std::move(transcriber).finish();
}

bool is_structural(Scalar number) {
  const double size = std::abs(number.as<double>());
  return size == 0 || size == 1 || !std::isfinite(size);
}

}  // namespace frit::engine
