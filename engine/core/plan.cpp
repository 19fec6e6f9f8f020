#include "engine/core/plan.hpp"

#include <bit>
#include <map>
#include <optional>
#include <unordered_map>

#include "engine/core/instruments.hpp"
#include "engine/core/launch_run.hpp"
#include "engine/core/recent.hpp"
#include "engine/core/rehearsal.hpp"
#include "ir/error.hpp"
#include "ir/float_mode.hpp"
#include "ir/simplify.hpp"
#include "runtime/host.hpp"
#include "runtime/job.hpp"
#include "runtime/locks.hpp"

namespace frit::engine {
namespace {

constexpr std::size_t most_plans = 2048;
constexpr std::size_t most_nests = 1024;
// After this many plans that differ only in optional constants, those that varied are parameters.
constexpr int most_variants = 4;

using Words = std::vector<std::int64_t>;

/// Mixes each word with its place, apart from the others, so that no multiplication waits.
struct HashWords {
  std::size_t operator()(const Words& words) const {
    constexpr std::uint64_t golden_ratio = 0x9e3779b97f4a7c15;
    std::uint64_t hash = 0;
    std::uint64_t salt = 0;
    for (const std::int64_t word : words) {
      salt += golden_ratio;
      const __uint128_t product = __uint128_t{word + salt} * (salt | 1);
      hash += static_cast<std::uint64_t>(product) ^ static_cast<std::uint64_t>(product >> 64);
    }
    return hash;
  }
};

/// The plans that differ only in their optional constants.
struct Variants {
  int count = 0;
  Words first_values;
  std::vector<bool> has_varied;
};

struct Caches {
  Recent<std::unordered_map, Words, std::shared_ptr<const Plan>, HashWords> plans{most_plans};
  Recent<std::unordered_map, Words, Variants, HashWords> variants{most_plans};
  Recent<std::map, ir::Nest, codegen::CompiledNest> nests{most_nests};
};

Caches& caches() {
  static auto* const instance = new Caches;  // static destructors may still evaluate
  return *instance;
}

/// Freeing code takes the linker's locks.
std::vector<codegen::CompiledNest> freed_between_forks(std::vector<codegen::CompiledNest> nests) {
  const std::shared_ptr<const codegen::Code> owner(
      nests[0].code.get(), [code = nests[0].code](const codegen::Code* /*same*/) mutable {
        const runtime::NoFork no_fork;
        code.reset();
      });
  for (codegen::CompiledNest& nest : nests) {
    nest.code = owner;
  }
  return nests;
}

std::vector<codegen::CompiledNest> code_for(const std::vector<ir::Launch>& launches) {
  std::vector<codegen::CompiledNest> code;
  std::vector<const ir::Nest*> missing;
  const auto find_missing = [&](const ir::Nest& nest) {
    return std::ranges::find_if(missing, [&](const ir::Nest* other) { return *other == nest; });
  };
  for (const ir::Launch& launch : launches) {
    code.push_back(caches().nests.find(launch.nest).value_or(codegen::CompiledNest{}));
    if (!launch.call && !code.back().code && find_missing(launch.nest) == missing.end()) {
      missing.push_back(&launch.nest);
    }
  }
  if (missing.empty()) {
    return code;
  }

  const std::vector compiled =
      freed_between_forks(codegen::compile(missing, codegen::Target::current()));
  ++thread_counters().compilations;
  for (std::size_t position = 0; position < code.size(); ++position) {
    if (!launches[position].call && !code[position].code) {
      code[position] = compiled[find_missing(launches[position].nest) - missing.begin()];
      caches().nests.insert(launches[position].nest, code[position]);
    }
  }
  return code;
}

void pin_code(const std::vector<ir::Launch>& launches,
              const std::vector<codegen::CompiledNest>& code, Rehearsal& rehearsal) {
  for (std::size_t position = 0; position < code.size(); ++position) {
    if (!launches[position].call) {
      rehearsal.pins.insert(caches().nests.pin(launches[position].nest, code[position]));
    }
  }
}

Variants note_variant(const Signature& signature) {
  const std::size_t count = signature.optional_constants.size();
  const Words family = signature.generalized(std::vector(count, true)).words;
  Variants variants = caches().variants.find(family).value_or(Variants{});
  // Graphs with the same words can differ in which of their numbers are optional.
  variants.first_values.resize(count);
  variants.has_varied.resize(count);
  for (std::size_t which = 0; which < count; ++which) {
    if (variants.count == 0) {
      variants.first_values[which] = signature.optional_value(which);
    } else if (variants.first_values[which] != signature.optional_value(which)) {
      variants.has_varied[which] = true;
    }
  }
  variants.count = std::min(variants.count, most_variants) + 1;
  caches().variants.insert(family, variants);
  return variants;
}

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

std::shared_ptr<const Plan> find_or_make_plan(const Signature& signature) {
  if (Rehearsal::current != nullptr) {
    return std::make_shared<const Plan>(signature);
  }
  if (auto cached = caches().plans.find(signature.words)) {
    return std::move(*cached);
  }
  if (!signature.optional_constants.empty()) {
    if (const Variants variants = note_variant(signature); variants.count > most_variants) {
      return find_or_make_plan(signature.generalized(variants.has_varied));
    }
  }
  auto plan = std::make_shared<const Plan>(signature);
  caches().plans.insert(signature.words, plan);
  return plan;
}

}  // namespace

ir::Machine& machine() {
  static const codegen::Target& target = codegen::Target::current();
  static ir::Machine machine{target.vector_bytes, target.vector_registers,
                             target.masked_element_bytes, runtime::cache_sizes().last_level,
                             runtime::cache_sizes().second_level};
  return machine;
}

Counters& thread_counters() {
  static thread_local Counters counters;
  return counters;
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
  if (Rehearsal::current != nullptr) {
    pin_code(program_.launches, code_, *Rehearsal::current);
  }
  kernel_count_ = program_.kernel_count();
  can_fail_ = std::ranges::any_of(
      graph.nodes, [](const ir::Node& node) { return node.fault != ir::Fault::none; });
  for (ir::Launch& launch : program_.launches) {
    is_slow_write_ = is_slow_write_ || (launch.writes && launch.is_slow);
    if (launch.nest.stop_test) {
      launch.arguments[launch.nest.stop_test->value] =
          std::bit_cast<std::int64_t, ir::StopTest>(runtime::should_stop);
    }
    launch.nest = {};
  }
}

void Plan::run_launch(std::size_t position, std::uint64_t* frame) const {
  const ir::Launch& launch = program_.launches[position];
  if (launch.call) {
    run_call(*launch.call, frame);
    return;
  }
  if (launch.is_feeder) {
    return;
  }
  LaunchRun(program_, code_, static_cast<int>(position), frame).run();
  if (launch.has_long_tasks) {
    Watch::check();
  }
  raise_fault(frame);
}

void Plan::run(std::uint64_t* frame) const {
  const ir::StandardFloats standard;
  Watch::check();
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
      LaunchRun(program_, code_, later, frame).reserve();
    }
    if (starts_write && !is_slow_write_) {
      unwatched.emplace(nullptr);
    }
    run_launch(launch, frame);
    std::erase_if(live, [&](const auto& entry) { return entry.first == launch; });
  }
}

std::shared_ptr<const Plan> plan_for(const Signature& signature) {
  Survey* const survey = Survey::current;
  if (survey == nullptr) {
    return find_or_make_plan(signature);
  }
  survey->work.add(ir::simplify(signature.decode()));
  const std::int64_t compilations = thread_counters().compilations;
  const auto start = std::chrono::steady_clock::now();
  auto plan = find_or_make_plan(signature);
  if (thread_counters().compilations != compilations) {
    survey->compile_time += std::chrono::steady_clock::now() - start;
  }
  return plan;
}

void forget_plans() {
  caches().plans.clear();
  caches().variants.clear();
  caches().nests.clear();
}

}  // namespace frit::engine
