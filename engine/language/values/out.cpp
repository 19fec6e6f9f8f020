#include "engine/language/values/out.hpp"

#include <frit/views.hpp>

#include "ir/error.hpp"

namespace frit::language {
namespace {

const Tensor& destination_in(const Value& out) {
  const Tensor* destination = out.get<Tensor>();
  if (destination == nullptr || destination->is_scalar()) {
    fail("out must be an array, not {}", destination != nullptr ? "a scalar" : out.type_name());
  }
  return *destination;
}

}  // namespace

Value deliver(Tensor result, Value out) {
  if (const Sequence* several = out.get<Sequence>(); several && several->items.size() == 1) {
    out = Value(several->items[0]);
  }
  if (out.is<None>()) {
    return result;
  }
  const Tensor& destination = destination_in(out);
  if (kind(result.dtype()) > kind(destination.dtype())) {
    fail("a result of {} cannot be written to an out of {}", name(result.dtype()),
         name(destination.dtype()));
  }
  destination.assign(broadcast_to(std::move(result), destination.shape()));
  return out;
}

Value store_result(Tensor result, Value out) {
  if (out.is<None>()) {
    return result;
  }
  const Tensor& destination = destination_in(out);
  if (destination.shape() != result.shape()) {
    fail("out has the shape {}, and the result {}", to_string(destination.shape()),
         to_string(result.shape()));
  }
  destination.assign(std::move(result));
  return out;
}

}  // namespace frit::language
