#include "ir/lower.hpp"

#include <algorithm>
#include <set>

#include "ir/cheapen.hpp"
#include "ir/coalesce.hpp"
#include "ir/fuse.hpp"
#include "ir/jam.hpp"
#include "ir/launch.hpp"
#include "ir/separate.hpp"
#include "ir/simplify.hpp"
#include "ir/split.hpp"
#include "ir/translate.hpp"
#include "ir/verify.hpp"

namespace frit::ir {
namespace {

// Smaller work than this gets code that suits any shape: it would never repay a compilation.
constexpr std::int64_t worth_specializing = 4096;
constexpr std::int64_t longest_constant_extent = 64;
constexpr std::int64_t longest_unrolled_reduction = 32;
constexpr double long_unrolling_margin = 0.8;  // for the registers that it spills
// Unrolling may always take the code to this size, or to twice what it is without; the longest
// unrolling, to half of that.
constexpr double affordable_code_size = 1500;

struct Candidate {
  Specialization specialization;
  Program program;  // with its temporaries, and no launches yet
  std::vector<Stage> stages;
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
  for (const std::vector<Root>& roots : fusion.groups) {
    for (const Root& root : roots) {
      const Node& node = graph.nodes[root.node];
      const auto add = [&](DType dtype, std::int64_t elements) {
        program.temporaries.push_back(
            {program.frame_size++, dtype, elements, fusion.reasons[root.node]});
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

Call call_of(const Graph& graph, NodeId id, const Memory& memory) {
  const Node& node = graph.nodes[id];
  Call call{node.routine, node.shape, {}, memory.slots[id]};
  for (const Access& access : node.operands) {
    const Node& operand = graph.nodes[access.node];
    call.operands.push_back({memory.slots[access.node], operand.primitive == Primitive::parameter,
                             operand.dtype, access.offset, access.strides});
  }
  return call;
}

bool is_edge(const Root& root) {
  constexpr std::int64_t thinness = 16;
  return root.extents.product() * thinness <= root.shape.product();
}

bool merges_partials(const Dataflow& flow, const Program& program) {
  return flow.chunk == 0 && std::ranges::any_of(flow.locations, [&](const Location& location) {
           const std::optional<int> number = program.temporary_in(location.slot);
           return number && program.temporaries[*number].reason == Reason::partial;
         });
}

/// Nothing, if a write turns out to need staging.
std::optional<Candidate> try_lowering(const Graph& graph, Specialization specialization,
                                      const Machine& machine, bool stage_writes) {
  Candidate candidate{specialization};
  const Fusion fusion = fuse(graph, specialization, stage_writes);
  Memory memory = assign_buffers(graph, fusion, candidate.program);
  std::vector<int> boxes(graph.nodes.size());
  for (const std::vector<Root>& roots : fusion.groups) {
    for (const Root& root : roots) {
      ++boxes[root.node];
    }
  }
  const auto is_write = [&](NodeId id) { return graph.nodes[id].primitive == Primitive::write; };
  std::vector<int> boxes_done(graph.nodes.size());
  for (const std::vector<Root>& roots : fusion.groups) {
    if (graph.nodes[roots[0].node].primitive == Primitive::call) {
      candidate.stages.push_back({call_of(graph, roots[0].node, memory)});
      memory.is_filled[roots[0].node] = true;
      continue;
    }
    Stage stage{.flow = coalesce(
                    cheapen(translate(graph, roots, specialization, machine, memory), machine))};
    stage.finishes_kernel =
        merges_partials(stage.flow, candidate.program) ||
        std::ranges::all_of(roots, [&](const Root& root) { return boxes_done[root.node] > 0; });
    stage.writes = std::ranges::any_of(roots, is_write, &Root::node);
    stage.precedes_writes = std::ranges::any_of(graph.outputs, [&](NodeId id) {
      return is_write(id) && needs_staging(graph, stage.flow, graph.nodes[id]);
    });
    if (stage.writes && stage.precedes_writes && !stage_writes) {
      return std::nullopt;
    }
    for (const Root& root : roots) {
      memory.is_filled[root.node] = ++boxes_done[root.node] == boxes[root.node];
    }
    Specialization own = specialization;
    own.is_edge = std::ranges::all_of(roots, is_edge);
    for (Stage& scheduled : schedule_and_jam(std::move(stage), own, machine)) {
      candidate.estimate.instructions += scheduled.estimate.instructions;
      candidate.estimate.code_size += scheduled.estimate.code_size;
      candidate.stages.push_back(std::move(scheduled));
    }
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
        } else if (elements <= longest_unrolled_reduction && axis >= node.kept_axes()) {
          limits.insert(longest_unrolled_reduction);
        }
      }
    }
  }
  return limits;
}

Candidate best_candidate(const Graph& prepared, const Machine& machine) {
  if (std::ranges::none_of(prepared.nodes, [](const Node& node) {
        return node.is_computed() && node.shape.product() >= worth_specializing;
      })) {
    return lower_with(prepared, {}, machine);
  }

  Candidate best = lower_with(prepared, {1, longest_constant_extent}, machine);
  const double most_code = std::max(affordable_code_size, 2 * best.estimate.code_size);
  for (const std::int64_t limit : unrolling_limits(prepared)) {
    Candidate unrolled = lower_with(prepared, {limit, longest_constant_extent}, machine);
    const bool is_long = limit > widest_shuffled_stride;
    if (unrolled.estimate.code_size <= (is_long ? most_code / 2 : most_code) &&
        unrolled.estimate.instructions <
            best.estimate.instructions * (is_long ? long_unrolling_margin : 1)) {
      best = std::move(unrolled);
    }
  }
  return best;
}

}  // namespace

Program lower(const Graph& graph, const Machine& machine) {
  verify(graph);
  Candidate best = best_candidate(split_reductions(simplify(separate_windows(graph))), machine);
  add_launches(best.stages, best.specialization, machine, best.program);
  return std::move(best.program);
}

}  // namespace frit::ir
