#include "engine/core/plan_cache.hpp"

#include <unordered_map>

#include "engine/core/code_cache.hpp"
#include "engine/core/instruments.hpp"
#include "engine/core/recent.hpp"
#include "engine/core/rehearsal.hpp"
#include "ir/simplify.hpp"

namespace frit::engine {
namespace {

constexpr std::size_t most_plans = 2048;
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
};

Caches& caches() {
  static auto* const instance = new Caches;  // static destructors may still evaluate
  return *instance;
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
  forget_code();
}

}  // namespace frit::engine
