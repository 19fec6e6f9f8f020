#pragma once

#include "codegen/place.hpp"

namespace frit::codegen {

/// A gather from a table of `size` elements, which is loaded into registers and permuted. The
/// target must be able to: see `ir::Machine::holds_table`.
Value look_up(const Place& table, int size, const Value& offsets);

}  // namespace frit::codegen
