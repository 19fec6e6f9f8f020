#include "ir/bypass.hpp"

namespace frit::ir {
namespace {

class Chooser {
public:
  Chooser(const Dataflow& flow, const Program& program, Nest& nest)
      : flow_(flow), program_(program), nest_(nest) {}

  /// `vector` is the innermost loop on vectors around the steps.
  void visit(const std::vector<Step>& steps, Loop* vector) {
    for (const Step& step : steps) {
      if (step.kind == Step::Kind::loop) {
        Loop& inner = nest_.loops[step.target];
        visit(inner.body, inner.is_vector() ? &inner : vector);
      } else if (step.kind == Step::Kind::store && vector != nullptr &&
                 !is_read_soon(step.target)) {
        Stream& stream = nest_.streams[nest_.addresses[step.target].stream];
        stream.may_bypass_cache = fills_lines(step.target, stream, *vector);
        if (stream.may_bypass_cache && stream.span == 1 && &steps == &vector->body &&
            can_align(*vector)) {
          vector->aligned_address = step.target;
        }
      }
    }
  }

private:
  bool is_read_soon(int location) const {
    return flow_.is_loaded(location) || program_.is_window(flow_.locations[location].slot);
  }

  bool is_short(const Loop& loop) const { return !nest_.extents[loop.variable].is_argument; }

  bool can_align(const Loop& loop) const {
    return !loop.aligned_address && !is_short(loop) && loop.paces.size() > 1 &&
           loop.folds.empty() && loop.scans.empty();
  }

  bool fills_lines(int location, const Stream& stream, const Loop& loop) const {
    const std::int64_t step_bytes = stream.span * itemsize(stream.dtype);
    const std::int64_t extent = flow_.variables[loop.variable].extent;
    // A short row has no room to align itself in, so it must be whole lines.
    return flow_.locations[location].element.coefficient(loop.variable) == stream.span &&
           loop.paces[0].elements() * step_bytes >= cache_line_bytes / 2 &&
           (!is_short(loop) ||
            (extent * step_bytes % cache_line_bytes == 0 && extent % loop.paces[0].lanes == 0));
  }

  const Dataflow& flow_;
  const Program& program_;
  Nest& nest_;
};

}  // namespace

void choose_bypassing_stores(const Dataflow& flow, const Program& program, Nest& nest) {
  Chooser(flow, program, nest).visit(nest.body, nullptr);
}

}  // namespace frit::ir
