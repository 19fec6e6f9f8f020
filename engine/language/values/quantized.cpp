#include "engine/language/values/quantized.hpp"

namespace frit::language {
namespace {

constexpr std::string_view record_name = "quantized";

}  // namespace

bool is_quantized(const Value& value) {
  return value.is<Record>() && value.type_name() == record_name;
}

Value value_of(const Quantized& x) {
  return share(
      Record{std::string(record_name),
             {{"values", x.values()}, {"scale", x.scale()}, {"zero_point", x.zero_point()}}});
}

template <>
Quantized to(Value value) {  // NOLINT(performance-unnecessary-value-param)
  if (!is_quantized(value)) {
    refuse_type(value, "a quantized array");
  }
  const auto field = [&](int place) {
    return to<Tensor>(value.get<Record>()->fields[place].second);
  };
  return {field(0), field(1), field(2)};
}

}  // namespace frit::language
