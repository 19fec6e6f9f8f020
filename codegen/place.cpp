#include "codegen/place.hpp"

#include "codegen/arithmetic.hpp"

namespace frit::codegen {

std::optional<std::int64_t> Place::known_stride() const {
  const auto* known = llvm::dyn_cast_or_null<llvm::ConstantInt>(stride);
  return known != nullptr ? std::optional(known->getSExtValue()) : std::nullopt;
}

Place Place::moved(Builder& builder, llvm::Value* elements) const {
  return {builder.CreateGEP(stored_type(builder, dtype), pointer, elements), dtype, stride};
}

Place Place::moved(Builder& builder, std::int64_t elements) const {
  return elements == 0 ? *this : moved(builder, builder.getInt64(elements));
}

Place Place::lanes_on(Builder& builder, int lanes) const {
  return lanes == 0 ? *this : moved(builder, builder.CreateMul(stride, builder.getInt64(lanes)));
}

llvm::Type* stored_type(Builder& builder, DType dtype, int lanes) {
  return builder.type(dtype == bool_ ? uint8 : dtype, lanes);
}

Value from_memory(Builder& builder, DType dtype, const Vectors& parts) {
  Value value{&builder, dtype, {}};
  for (llvm::Value* part : parts) {
    value.parts.push_back(dtype == bool_ ? builder.CreateIsNotNull(part) : part);
  }
  return value;
}

Vectors to_memory(const Value& value) {
  const Value stored = value.dtype == bool_ ? convert(value, uint8) : value;
  return {stored.parts.begin(), stored.parts.end()};
}

void for_each_element(Builder& builder, Place place, Width width,
                      llvm::function_ref<void(llvm::Value*, int, int)> visit) {
  for (int part = 0; part < width.parts; ++part) {
    for (int lane = 0; lane < width.lanes; ++lane) {
      visit(place.pointer, part, lane);
      place = place.stride != nullptr ? place.moved(builder, place.stride) : place;
    }
  }
}

}  // namespace frit::codegen
