#include <array>

#include <frit/op.hpp>

namespace frit {
namespace {

#define FRIT_ROW(name, arity, rule, cost, summary) \
  OpInfo{Op::name, #name, arity, TypeRule::rule, cost, summary},
constexpr std::array table{FRIT_FUNCTIONS(FRIT_ROW) FRIT_INTERNAL_OPS(FRIT_ROW)};
#undef FRIT_ROW

}  // namespace

std::span<const OpInfo> op_table() {
  return table;
}
const OpInfo& info(Op op) {
  return table[static_cast<int>(op)];
}

}  // namespace frit
