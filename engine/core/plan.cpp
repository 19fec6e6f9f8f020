#include "engine/core/plan.hpp"

#include <bit>
#include <optional>

#include "engine/core/code_cache.hpp"
#include "engine/core/instruments.hpp"
#include "engine/core/launch_run.hpp"
#include "engine/core/mapping.hpp"
#include "ir/error.hpp"
#include "ir/float_mode.hpp"
#include "ir/lower.hpp"
#include "runtime/host.hpp"
#include "runtime/job.hpp"
#include "runtime/locks.hpp"
#include "runtime/small_blocks.hpp"

namespace frit::engine {
namespace {

void run_call(const ir::Call& call, const std::uint64_t* frame) {
  std::vector<ir::Routine::Operand> operands;
  operands.reserve(call.operands.size());
  for (const ir::Call::Operand& operand : call.operands) {
    const std::uint64_t* word = &frame[operand.slot];
    const auto* first = operand.is_number ? reinterpret_cast<const std::byte*>(word)
                                          : std::bit_cast<const std::byte*>(*word);
    operands.push_back(
        {first + operand.offset * itemsize(operand.dtype), operand.dtype, operand.strides});
  }
  call.routine->run(call.shape, operands, std::bit_cast<std::byte*>(frame[call.result_slot]));
}

}  // namespace

ir::Machine& machine() {
  static const codegen::Target& target = codegen::Target::current();
  static ir::Machine machine{target.vector_bytes,
                             target.vector_registers,
                             target.masked_element_bytes,
                             runtime::cache_sizes().last_level,
                             runtime::cache_sizes().second_level,
                             target.permuted_element_bytes};
  return machine;
}

void raise_fault(const std::uint64_t* frame) {
  const auto value = static_cast<std::int64_t>(frame[1]);
  switch (static_cast<ir::Fault>(frame[0])) {
    case ir::Fault::none: return;
    case ir::Fault::negative_power:
      fail("power: an integer cannot be raised to a negative integer power, here {}", value);
    case ir::Fault::index_out_of_range:
      fail("index {} is out of range for an axis of extent {}", value, frame[2]);
    case ir::Fault::all_nan: fail("nanargmin and nanargmax have no answer for an all-NaN slice");
  }
}

Plan::Plan(const Signature& signature) : reducers_(signature.reducers) {
  const runtime::NoFork no_fork;
  const ir::StandardFloats standard;
  const ir::Graph graph = signature.decode();
  program_ = ir::lower(graph, machine());
  code_ = code_for(program_.launches);

  kernel_count_ = program_.kernel_count();
  for (const ir::Node& node : graph.nodes) {
    can_fail_ = can_fail_ || node.fault != ir::Fault::none;
    if (node.primitive == ir::Primitive::input) {
      input_slots_.push_back(node.slot);
    }
  }
  for (ir::Launch& launch : program_.launches) {
    is_slow_write_ = is_slow_write_ || (launch.writes && launch.is_slow);
    if (launch.nest.stop_test) {
      launch.arguments[launch.nest.stop_test->value] =
          std::bit_cast<std::int64_t, ir::StopTest>(runtime::should_stop);
    }
    launch.nest = {};
  }
}

void Plan::check_files(const std::uint64_t* frame) const {
  if (mapped_files > 0) [[unlikely]] {
    for (const int slot : input_slots_) {
      require_unchanged(std::bit_cast<const void*>(frame[slot]));
    }
  }
}

void Plan::run_launch(int position, std::uint64_t* frame, RunMemory& memory) const {
  const ir::Launch& launch = program_.launches[position];
  if (launch.call) {
    run_call(*launch.call, frame);
    return;
  }
  if (launch.is_feeder) {
    return;
  }
  LaunchRun(program_, code_, position, frame, memory).run();
  if (launch.has_long_tasks) {
    Watch::check();
  }
  raise_fault(frame);
}

void Plan::run(std::uint64_t* frame) const {
  const ir::StandardFloats standard;
  Watch::check();
  RunMemory memory;
  std::optional<runtime::WatchedBy> unwatched;
  Counters& counters = thread_counters();
  counters.kernels += kernel_count_;
  runtime::BlockVector<std::pair<int, runtime::Buffer>> live;  // and the last launch to use each
  bool is_writing = false;
  auto next = program_.temporaries.begin();
  for (int launch = 0; launch < std::ssize(code_); ++launch) {
    // Once a write has stored anything, no allocation may fail.
    const bool starts_write = program_.launches[launch].writes && !std::exchange(is_writing, true);
    for (; next != program_.temporaries.end() && (next->first_launch == launch || starts_write);
         ++next) {
      if (next->is_window) {
        continue;
      }
      live.emplace_back(next->last_launch, runtime::Buffer(next->bytes()));
      frame[next->slot] = std::bit_cast<std::uint64_t>(live.back().second.data());
      counters.temporary_bytes += next->bytes();
    }
    for (int later = launch; starts_write && later < std::ssize(code_); ++later) {
      LaunchRun(program_, code_, later, frame, memory).reserve();
    }
    if (starts_write && !is_slow_write_) {
      unwatched.emplace(nullptr);
    }
    run_launch(launch, frame, memory);
    std::erase_if(live, [&](const auto& entry) { return entry.first == launch; });
  }
  check_files(frame);
}

}  // namespace frit::engine
