#include "ir/print.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>

namespace frit::ir {
namespace {

std::string describe(const Node& node, const Access& access) {
  if (access.offset == 0 && access.strides == c_order_strides(node.shape)) {
    return fmt::format("%{}", access.node);
  }
  return fmt::format("%{}[{}; {}]", access.node, access.offset, fmt::join(access.strides, ", "));
}

std::string title(const Node& node) {
  switch (node.primitive) {
    case Primitive::input: return "input";
    case Primitive::parameter: return "parameter";
    case Primitive::constant: return to_string(node.value);
    case Primitive::iota: return "iota";
    case Primitive::map: return std::string(info(node.op).name);
    case Primitive::write:
      return node.scatters() ? fmt::format("scatter<{}>", info(node.op).name) : "write";
    case Primitive::scan:
      return fmt::format("scan<{}, axis {}>", node.reducer->monoid->name, node.axis);
    case Primitive::join: return fmt::format("join<axis {} at {}>", node.axis, node.boundary);
    case Primitive::gather: return "gather";
    case Primitive::call: return fmt::format("call<{}>", node.routine->name);
    case Primitive::reduce:
    case Primitive::partial: break;
  }
  return fmt::format("{}<{}, last {}>", node.primitive == Primitive::reduce ? "reduce" : "partial",
                     node.reducer->monoid->name, node.reduced_axes);
}

using Names = std::map<int, std::string>;

Names name_slots(const Program& program, const Graph& graph) {
  Names names;
  for (std::size_t output = 0; output < graph.outputs.size(); ++output) {
    names[Graph::output_slot(output)] = fmt::format("output{}", output);
  }
  std::map<Primitive, int> counts;
  for (const Node& node : graph.nodes) {
    if (node.slot != 0) {
      names[node.slot] = fmt::format("{}{}", title(node), counts[node.primitive]++);
    }
  }
  for (const Temporary& temporary : program.temporaries) {
    names[temporary.slot] = fmt::format("temporary{}", temporary.slot - graph.frame_size);
  }
  return names;
}

class LaunchPrinter {
public:
  LaunchPrinter(const Launch& launch, const Names& names, bool in_full, std::string& text)
      : launch_(launch), nest_(launch.nest), names_(names), in_full_(in_full), text_(text) {}

  void print(const std::vector<Step>& steps, const std::vector<int>& folds, int depth) {
    std::vector<std::string> summary;
    const auto flush = [&] {
      if (!summary.empty()) {
        line(depth, fmt::format("{}", fmt::join(summary, in_full_ ? "\n" + indent(depth) : ", ")));
      }
      summary.clear();
    };
    const auto add = [&](const std::string& item) {
      if (!item.empty() && std::ranges::find(summary, item) == summary.end()) {
        summary.push_back(item);
      }
    };
    for (const Step& step : steps) {
      if (step.kind != Step::Kind::loop) {
        add(in_full_ ? spell_out(step) : outline(step));
        continue;
      }
      flush();
      const Loop& loop = nest_.loops[step.target];
      line(depth, heading(loop));
      print(loop.body, loop.folds, depth + 1);
    }
    for (const int id : folds) {
      const Fold& fold = nest_.folds[id];
      add(in_full_ ? fmt::format("fold{} <- {}(v{})", id, fold.monoid->name,
                                 fmt::join(fold.values, ", v"))
                   : "reduce " + fold.monoid->name);
    }
    flush();
  }

private:
  static std::string indent(std::size_t depth) { return std::string(2 * depth, ' '); }
  void line(int depth, const std::string& content) { text_ += indent(depth) + content + "\n"; }

  std::string heading(const Loop& loop) const {
    const std::int64_t extent = launch_.value(nest_.extents[loop.variable]);
    std::string result =
        loop.within ? fmt::format("for i{} in block i{}", loop.variable, *loop.within)
        : loop.block > 0
            ? fmt::format("for block i{} of {} in {}", loop.variable, loop.block, extent)
            : fmt::format("for i{} in {}", loop.variable, extent);
    if (loop.is_divided && launch_.tasks > 1 && !launch_.is_feeder) {
      result += fmt::format(", {} to a task", launch_.value(nest_.chunk));
    }
    if (const Pace& pace = loop.paces[0]; pace.lanes > 1) {
      result += fmt::format(", {} x {} lanes", pace.parts, pace.lanes);
    }
    return result + ":";
  }

  std::string buffer(int address) const {
    const auto found = names_.find(
        static_cast<int>(launch_.value(nest_.streams[nest_.addresses[address].stream].slot)));
    return found == names_.end() ? "index" : found->second;
  }

  std::string element(int address) const {
    const Stream& stream = nest_.streams[nest_.addresses[address].stream];
    std::string sum =
        fmt::format("{}", launch_.value(stream.offset) + nest_.addresses[address].delta);
    for (const auto& [variable, stride] : stream.strides) {
      sum += fmt::format(" + {} {}", launch_.value(stride),
                         variable == Variables::task ? "task" : fmt::format("i{}", variable));
    }
    return fmt::format("{}[{}]", buffer(address), sum);
  }

  std::string outline(const Step& step) const {
    const Expression& expression = nest_.expressions[step.expression];
    switch (step.kind) {
      case Step::Kind::store: return "store " + buffer(step.target);
      case Step::Kind::spill: return fmt::format("store scratch{}", step.target);
      case Step::Kind::reload: return fmt::format("load scratch{}", step.target);
      default: break;
    }
    switch (expression.kind) {
      case Expression::Kind::load: return "load " + buffer(expression.source);
      case Expression::Kind::gather: return "gather " + buffer(expression.source);
      case Expression::Kind::scatter: return "scatter " + buffer(expression.source);
      case Expression::Kind::running: return "scan " + nest_.folds[expression.source].monoid->name;
      case Expression::Kind::operation: return std::string(info(expression.op).name);
      default: return "";
    }
  }

  std::string spell_out(const Step& step) const {
    const Expression& expression = nest_.expressions[step.expression];
    switch (step.kind) {
      case Step::Kind::store: return fmt::format("{} = v{}", element(step.target), step.expression);
      case Step::Kind::spill: return fmt::format("scratch{} = v{}", step.target, step.expression);
      case Step::Kind::reload: return fmt::format("v{} = scratch{}", step.expression, step.target);
      default:
        return fmt::format("v{}: {} = {}", step.expression, name(expression.dtype),
                           spell_out(expression));
    }
  }

  std::string spell_out(const Expression& expression) const {
    switch (expression.kind) {
      case Expression::Kind::constant: return to_string(expression.value);
      case Expression::Kind::parameter: return buffer(expression.source);
      case Expression::Kind::load:
      case Expression::Kind::index: return element(expression.source);
      case Expression::Kind::gather:
        return fmt::format("{}[v{}]", element(expression.source), expression.operands[0]);
      case Expression::Kind::scatter:
        return fmt::format("scatter<{}>({}[v{}], v{})", info(expression.op).name,
                           element(expression.source), expression.operands[1],
                           expression.operands[0]);
      case Expression::Kind::running:
        return fmt::format("scan<{}>(v{}).{}", nest_.folds[expression.source].monoid->name,
                           fmt::join(expression.operands, ", v"), expression.which);
      case Expression::Kind::accumulator:
        return fmt::format("fold{}.{}", expression.source, expression.which);
      case Expression::Kind::block_count: return fmt::format("count(i{})", expression.source);
      case Expression::Kind::is_first: return fmt::format("is_first(i{})", expression.source);
      case Expression::Kind::operation: break;
    }
    return fmt::format("{}(v{})", info(expression.op).name, fmt::join(expression.operands, ", v"));
  }

  const Launch& launch_;
  const Nest& nest_;
  const Names& names_;
  bool in_full_;
  std::string& text_;
};

std::string count_of(std::int64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string describe(const Launch& launch) {
  if (launch.call) {
    return fmt::format(" {} over {}", launch.call->routine->name, to_string(launch.call->shape));
  }
  if (launch.is_feeder) {
    return "";
  }
  std::string text =
      " " + count_of(launch.tasks, "task") + (launch.is_worth_threads ? " on threads" : "");
  if (!launch.feeders.empty()) {
    text += fmt::format(", in bands of {}", launch.band);
  }
  if (launch.scratch_bytes > 0) {
    text += fmt::format(", {} bytes of scratch for each thread", launch.scratch_bytes);
  }
  return text;
}

}  // namespace

std::string to_string(const Graph& graph) {
  std::string text;
  for (NodeId id = 0; id < graph.size(); ++id) {
    const Node& node = graph.nodes[id];
    text += fmt::format("%{}: {} = {}", id, name(node.dtype), title(node));
    if (node.is_computed()) {
      std::vector<std::string> operands;
      operands.reserve(node.operands.size());
      for (const Access& access : node.operands) {
        operands.push_back(describe(node, access));
      }
      text += fmt::format("({}) over {}", fmt::join(operands, ", "), to_string(node.shape));
    }
    text += "\n";
  }
  return text + fmt::format("return %{}\n", fmt::join(graph.outputs, ", %"));
}

std::string to_string(const Program& program, const Graph& graph, bool in_full) {
  const Names names = name_slots(program, graph);
  const std::int64_t buffers =
      std::ranges::count(program.temporaries, false, &Temporary::is_window);
  std::string text = fmt::format("{}, {}\n", count_of(program.kernel_count(), "kernel"),
                                 count_of(buffers, "temporary buffer"));
  int kernel = 0;
  for (const Launch& launch : program.launches) {
    text += launch.is_feeder         ? "as far as each band needs"
            : launch.finishes_kernel ? "then, to finish it"
                                     : fmt::format("kernel {}", ++kernel);
    text += fmt::format(":{}\n", describe(launch));
    LaunchPrinter(launch, names, in_full, text).print(launch.nest.body, {}, 1);
  }
  for (const Temporary& temporary : program.temporaries) {
    text += fmt::format("{}: {}{} x {}: {}\n", names.at(temporary.slot),
                        temporary.is_window ? "each thread's part of " : "", temporary.elements,
                        name(temporary.dtype), describe(temporary.reason));
  }
  return text;
}

}  // namespace frit::ir
