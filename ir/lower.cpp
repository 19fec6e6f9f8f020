#include "ir/lower.hpp"

#include <algorithm>
#include <set>

#include "ir/simplify.hpp"
#include "ir/split.hpp"
#include "ir/translate.hpp"
#include "ir/verify.hpp"

namespace frit::ir {
namespace {

// Smaller work than this gets code that suits any shape: it would never repay a compilation.
constexpr std::int64_t worth_specializing = 4096;
constexpr std::int64_t longest_constant_extent = 64;
// Unrolling may always take the code to this size, or to twice what it is without.
constexpr double affordable_code_size = 1500;

struct Candidate {
  Program program;
  Estimate estimate;
};

/// Whether storing as it goes could change what the nest reads, or leave a failed write half done.
bool needs_staging(const Graph& graph, const Dataflow& flow, const Node& write) {
  const Access& destination = write.operands.back();
  const Span written = span_of(write.shape, destination.strides, destination.offset);
  const auto is_stored = [&](int location) {
    return std::ranges::find(flow.stores, location, &Store::location) != flow.stores.end();
  };
  return graph.destination_is_aliased ||
         std::ranges::any_of(flow.expressions, [&](const Expression& expression) {
           const bool is_gather = expression.kind == Expression::Kind::gather;
           if (expression.kind != Expression::Kind::load && !is_gather) {
             return expression.fault != Fault::none;
           }
           const Location& location = flow.locations[expression.source];
           return location.slot == graph.nodes[destination.node].slot &&
                  (is_gather || write.scatters() ||
                   (!is_stored(expression.source) &&
                    location.element.span(flow.variables).overlaps(written)));
         });
}

Memory assign_buffers(const Graph& graph, const Fusion& fusion, Program& program) {
  Memory memory{.is_filled = std::vector<bool>(graph.nodes.size())};
  for (const Node& node : graph.nodes) {
    memory.slots.push_back(node.slot);
  }
  for (std::size_t output = 0; output < graph.outputs.size(); ++output) {
    memory.slots[graph.outputs[output]] = Graph::output_slot(output);
  }
  program.frame_size = graph.frame_size;
  for (int launch = 0; launch < std::ssize(fusion.groups); ++launch) {
    for (const Root& root : fusion.groups[launch]) {
      const Node& node = graph.nodes[root.node];
      const auto add = [&](DType dtype, std::int64_t elements) {
        program.temporaries.push_back(
            {program.frame_size++, dtype, elements, fusion.reasons[root.node], launch, launch});
      };
      if (memory.slots[root.node] != 0) {
        continue;
      }
      memory.slots[root.node] = program.frame_size;
      if (node.primitive != Primitive::partial) {
        add(node.dtype, node.size());
        continue;
      }
      for (const Scalar& start : node.reducer->monoid->start) {
        add(start.dtype(), chunk_count(node) * chunk_stride(node));
      }
    }
  }
  return memory;
}

/// Notes that the last launch uses the slot. Returns whether it holds an earlier one's partials.
bool note_use(const Graph& graph, int slot, Program& program) {
  if (slot < graph.frame_size) {
    return false;
  }
  Temporary& temporary = program.temporaries[slot - graph.frame_size];
  temporary.last_launch = static_cast<int>(program.launches.size()) - 1;
  return temporary.reason == Reason::partial && temporary.first_launch < temporary.last_launch;
}

void add_call(const Graph& graph, NodeId id, const Memory& memory, Program& program) {
  const Node& node = graph.nodes[id];
  Call& call = program.launches.emplace_back().call.emplace(
      Call{node.routine, node.shape, {}, memory.slots[id]});
  for (const Access& access : node.operands) {
    const Node& operand = graph.nodes[access.node];
    call.operands.push_back({memory.slots[access.node], operand.primitive == Primitive::parameter,
                             operand.dtype, access.offset, access.strides});
    note_use(graph, memory.slots[access.node], program);
  }
}

/// Nothing, if a write turns out to need staging.
std::optional<Candidate> try_lowering(const Graph& graph, Specialization specialization,
                                      const Machine& machine, bool stage_writes) {
  Candidate candidate;
  const Fusion fusion = fuse(graph, specialization, stage_writes);
  Memory memory = assign_buffers(graph, fusion, candidate.program);
  std::vector<int> boxes(graph.nodes.size());
  for (const std::vector<Root>& roots : fusion.groups) {
    for (const Root& root : roots) {
      ++boxes[root.node];
    }
  }
  std::vector<int> boxes_done(graph.nodes.size());
  for (const std::vector<Root>& roots : fusion.groups) {
    if (graph.nodes[roots[0].node].primitive == Primitive::call) {
      add_call(graph, roots[0].node, memory, candidate.program);
      memory.is_filled[roots[0].node] = true;
      continue;
    }
    const Dataflow flow = translate(graph, roots, specialization, memory);
    bool finishes_kernel =
        std::ranges::all_of(roots, [&](const Root& root) { return boxes_done[root.node] > 0; });
    for (const Root& root : roots) {
      const Node& node = graph.nodes[root.node];
      if (node.primitive == Primitive::write && !stage_writes && needs_staging(graph, flow, node)) {
        return std::nullopt;
      }
      memory.is_filled[root.node] = ++boxes_done[root.node] == boxes[root.node];
    }
    Schedule loops = schedule(flow);
    const Estimate estimate = vectorize(flow, specialization, machine, loops);
    candidate.program.launches.push_back(
        make_launch(flow, std::move(loops), estimate, specialization, machine));
    for (const Location& location : flow.locations) {
      finishes_kernel |= note_use(graph, location.slot, candidate.program) && flow.chunk == 0;
    }
    candidate.program.launches.back().finishes_kernel = finishes_kernel;
    candidate.estimate.instructions += estimate.instructions;
    candidate.estimate.code_size += estimate.code_size;
  }
  return candidate;
}

Candidate lower_with(const Graph& graph, Specialization specialization, const Machine& machine) {
  std::optional<Candidate> direct = try_lowering(graph, specialization, machine, false);
  return direct ? std::move(*direct) : *try_lowering(graph, specialization, machine, true);
}

/// The limits on unrolling, beyond 1, that would each unroll more of this graph than the last.
std::set<std::int64_t> unrolling_limits(const Graph& graph) {
  std::set<std::int64_t> limits;
  for (const Node& node : graph.nodes) {
    for (const int end : {node.kept_axes(), node.shape.size()}) {
      std::int64_t elements = 1;
      for (int axis = end - 1;
           node.is_computed() && !node.merges && node.routine == nullptr && axis >= 0; --axis) {
        elements *= node.shape[axis];
        if (elements <= widest_shuffled_stride) {
          limits.insert(elements <= 4 ? 4 : widest_shuffled_stride);
        }
      }
    }
  }
  return limits;
}

}  // namespace

int Program::kernel_count() const {
  return static_cast<int>(std::ranges::count(launches, false, &Launch::finishes_kernel));
}

Program lower(const Graph& graph, const Machine& machine) {
  verify(graph);
  const Graph prepared = split_reductions(simplify(graph));
  if (std::ranges::none_of(prepared.nodes, [](const Node& node) {
        return node.is_computed() && node.shape.product() >= worth_specializing;
      })) {
    return lower_with(prepared, {}, machine).program;
  }

  Candidate best = lower_with(prepared, {1, longest_constant_extent}, machine);
  const double most_code = std::max(affordable_code_size, 2 * best.estimate.code_size);
  for (const std::int64_t limit : unrolling_limits(prepared)) {
    Candidate unrolled = lower_with(prepared, {limit, longest_constant_extent}, machine);
    if (unrolled.estimate.code_size <= most_code &&
        unrolled.estimate.instructions < best.estimate.instructions) {
      best = std::move(unrolled);
    }
  }
  return std::move(best.program);
}

}  // namespace frit::ir
