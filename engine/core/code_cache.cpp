#include "engine/core/code_cache.hpp"

#include <algorithm>
#include <map>

#include "engine/core/instruments.hpp"
#include "engine/core/recent.hpp"
#include "engine/core/rehearsal.hpp"
#include "runtime/locks.hpp"

namespace frit::engine {
namespace {

constexpr std::size_t most_nests = 1024;

auto& cache() {
  // Static destructors may still evaluate.
  static auto* const instance = new Recent<std::map, ir::Nest, codegen::CompiledNest>(most_nests);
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

std::vector<codegen::CompiledNest> find_or_compile(const std::vector<ir::Launch>& launches) {
  std::vector<codegen::CompiledNest> code;
  std::vector<const ir::Nest*> missing;
  const auto find_missing = [&](const ir::Nest& nest) {
    return std::ranges::find_if(missing, [&](const ir::Nest* other) { return *other == nest; });
  };
  for (const ir::Launch& launch : launches) {
    code.push_back(cache().find(launch.nest).value_or(codegen::CompiledNest{}));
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
      cache().insert(launches[position].nest, code[position]);
    }
  }
  return code;
}

void pin_code(const std::vector<ir::Launch>& launches,
              const std::vector<codegen::CompiledNest>& code, Rehearsal& rehearsal) {
  for (std::size_t position = 0; position < code.size(); ++position) {
    if (!launches[position].call) {
      rehearsal.pins.insert(cache().pin(launches[position].nest, code[position]));
    }
  }
}

}  // namespace

std::vector<codegen::CompiledNest> code_for(const std::vector<ir::Launch>& launches) {
  std::vector<codegen::CompiledNest> code = find_or_compile(launches);
  if (Rehearsal::current != nullptr) {
    pin_code(launches, code, *Rehearsal::current);
  }
  return code;
}

void forget_code() {
  cache().clear();
}

}  // namespace frit::engine
