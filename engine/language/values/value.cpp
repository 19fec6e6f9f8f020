#include "engine/language/values/value.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include <frit/creation.hpp>
#include <frit/table.hpp>
#include <frit/watch.hpp>

#include "engine/language/values/limits.hpp"
#include "ir/error.hpp"

namespace frit::language {

struct Value::TypeName {
  const Value& value;

  std::string_view operator()(None) const { return "NoneType"; }
  std::string_view operator()(bool) const { return "bool"; }
  std::string_view operator()(Integer) const { return "int"; }
  std::string_view operator()(double) const { return "float"; }
  std::string_view operator()(Complex) const { return "complex"; }
  std::string_view operator()(DType) const { return "dtype"; }
  std::string_view operator()(Range) const { return "range"; }
  std::string_view operator()(Slice) const { return "slice"; }
  std::string_view operator()(Ellipsis) const { return "ellipsis"; }
  std::string_view operator()(Scalar) const { return "ndarray"; }
  std::string_view operator()(Shared<std::string>) const { return "str"; }
  std::string_view operator()(Shared<Tensor>) const { return "ndarray"; }
  std::string_view operator()(Shared<Sequence>) const {
    return value.get<Sequence>()->is_tuple ? "tuple" : "list";
  }
  std::string_view operator()(Shared<Dict>) const { return "dict"; }
  std::string_view operator()(Shared<Table>) const {
    return value.get<Table>()->is_archive() ? "archive" : "table";
  }
  std::string_view operator()(Shared<TextColumn>) const { return "text"; }
  std::string_view operator()(Shared<Iterator>) const { return "iterator"; }
  std::string_view operator()(Shared<Record>) const { return value.get<Record>()->type_name; }
  std::string_view operator()(Shared<Module>) const { return "module"; }
  std::string_view operator()(Shared<Builtin>) const { return "function"; }
  std::string_view operator()(Shared<Closure>) const { return "function"; }
  std::string_view operator()(Shared<Method>) const { return "method"; }
  std::string_view operator()(Unbound) const { return "variable"; }
  std::string_view operator()(Shared<SharedVariable>) const { return "variable"; }
};

std::int64_t Range::size() const {
  const Integer distance = step > 0 ? Integer{stop} - start : Integer{start} - stop;
  const Integer stride = step > 0 ? Integer{step} : -Integer{step};
  return static_cast<std::int64_t>(std::clamp<Integer>((distance + stride - 1) / stride, 0,
                                                       std::numeric_limits<std::int64_t>::max()));
}

// A NaN is found in a list only by its identity, which takes a tensor.
Value::Value(Scalar number) : held_(number) {
  if (is_float(number.dtype()) && std::isnan(number.as<double>())) {
    *this = scalar(number);
  }
}

void Value::make_tensor() const {
  shared_ = runtime::share_block<Tensor>(scalar(std::get<Scalar>(held_)));
}

bool Value::is_identical(const Value& other) const {
  const auto equals_other = [&]<class T>(const T& held) {
    if constexpr (std::equality_comparable<T>) {
      return held == std::get<T>(other.held_);
    } else {
      return std::is_empty_v<T>;
    }
  };
  return held_.index() == other.held_.index() && (is<Scalar>() || shared_ == other.shared_) &&
         std::visit(equals_other, held_);
}

std::string_view Value::type_name() const {
  return std::visit(TypeName{*this}, held_);
}

// The outermost destructor does the work; those that it sets off only hand it their values.
Contents::~Contents() {
  thread_local std::vector<Values>* waiting = nullptr;
  if (empty()) {
    return;
  }
  if (waiting != nullptr) {
    waiting->push_back(std::move(*this));
    return;
  }
  std::vector<Values> handed_over;
  waiting = &handed_over;
  clear();
  while (!handed_over.empty()) {
    const Values last = std::move(handed_over.back());
    handed_over.pop_back();
  }
  waiting = nullptr;
}

const Value* Record::find(std::string_view name) const {
  const auto found = std::ranges::find(fields, name, &std::pair<std::string, Value>::first);
  return found != fields.end() ? &found->second : nullptr;
}

bool is_tuple(const Value& value) {
  const Sequence* sequence = value.get<Sequence>();
  return sequence != nullptr && sequence->is_tuple;
}

Value sequence_of(Values items, bool as_tuple) {
  return share(Sequence{std::move(items), as_tuple});
}

Value list_of(Values items) {
  return sequence_of(std::move(items), false);
}

Value tuple_of(Values items) {
  return sequence_of(std::move(items), true);
}

Value named_tuple(std::string type_name, std::vector<std::pair<std::string, Value>> fields) {
  return share(Record{std::move(type_name), std::move(fields), true});
}

Value tuple_of(const Dims& dims) {
  return tuple_of(Values(dims.begin(), dims.end()));
}

Value number_of(Scalar number) {
  switch (kind(number.dtype())) {
    case Kind::boolean: return number.as<bool>();
    case Kind::unsigned_integer: return Integer{number.as<std::uint64_t>()};
    case Kind::signed_integer: return number.as<std::int64_t>();
    default: break;
  }
  return number.as<double>();
}

void check_length(Integer length) {
  if (length > max_length) {
    fail("a list, tuple or string may hold at most {} items; use an array", max_length);
  }
}

int deeper(int nesting) {
  Watch::check();
  if (nesting >= max_nesting) {
    fail("values are nested more than {} deep", max_nesting);
  }
  return nesting + 1;
}

}  // namespace frit::language
