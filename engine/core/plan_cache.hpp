#pragma once

#include <memory>

#include "engine/core/plan.hpp"

namespace frit::engine {

/// From the cache, or else lowered now. Lowering is quick; only new nests are compiled.
std::shared_ptr<const Plan> plan_for(const Signature& signature);
/// Empties the caches of plans and of code.
void forget_plans();

}  // namespace frit::engine
