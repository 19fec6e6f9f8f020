#pragma once

#include <vector>

#include "ir/stage.hpp"

namespace frit::ir {

/// Schedules a stage, unrolling one of its outer loops into the inner ones where that is cheaper.
/// Neighbouring rows then share what they load and compute, and what is read across rows is loaded
/// as tiles and transposed in registers. A second stage takes any steps that are left over.
std::vector<Stage> schedule_and_jam(Stage stage, Specialization specialization,
                                    const Machine& machine);

}  // namespace frit::ir
