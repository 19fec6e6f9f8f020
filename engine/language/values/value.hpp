#pragma once

#include <concepts>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include <frit/tensor.hpp>

#include "runtime/small_blocks.hpp"

namespace frit {
class Table;
class TextColumn;
}  // namespace frit

namespace frit::language {

/// Python's int. It is wide enough for `2 ** 64 - 1` to be written, and overflow is an error.
using Integer = __int128_t;

/// What a variable holds before it is assigned. No expression has this value.
struct Unbound {};
struct None {};

/// Python's complex. It is not one of the real numbers that `is_number` asks about.
struct Complex {
  double real = 0;
  double imaginary = 0;

  bool operator==(const Complex&) const = default;
};

struct Range {
  std::int64_t start = 0;
  std::int64_t stop = 0;
  std::int64_t step = 1;

  std::int64_t size() const;
  Integer operator[](std::int64_t position) const { return start + Integer{position} * step; }
};

/// A dotted prefix in the library: `np`, `math`, `np.linalg`.
struct Module {
  std::string name;
  std::string prefix;
};

struct Builtin;
struct Closure;
class Dict;
struct Iterator;
struct Method;
struct Record;
struct Sequence;
struct SharedVariable;

/// Anything that a variable can hold. Copies share what they refer to, as in Python.
///
/// One of NumPy's scalars may be held as a `Scalar`. It is a `Tensor` all the same, and one is made
/// when it is first asked for.
class Value {
  template <class T>
  static constexpr bool is_inline =
      std::same_as<T, Unbound> || std::same_as<T, None> || std::same_as<T, bool> ||
      std::same_as<T, Integer> || std::same_as<T, double> || std::same_as<T, Complex> ||
      std::same_as<T, DType> || std::same_as<T, Range> || std::same_as<T, Slice> ||
      std::same_as<T, Ellipsis>;

public:
  Value() = default;
  template <class T>
    requires is_inline<T>
  Value(T held) : held_(std::in_place_type<T>, held) {}
  Value(int number) : Value(Integer{number}) {}
  Value(std::int64_t number) : Value(Integer{number}) {}
  Value(std::string text) : Value(std::make_shared<std::string>(std::move(text))) {}
  Value(const Tensor& tensor) : Value(runtime::share_block<Tensor>(tensor)) {}
  Value(Tensor&& tensor) : Value(runtime::share_block<Tensor>(std::move(tensor))) {}
  explicit Value(Scalar number);
  template <class T>
  Value(std::shared_ptr<T> held) : held_(Shared<T>{}), shared_(std::move(held)) {}

  /// Null if it holds something else.
  template <class T>
  auto* get() const {
    if constexpr (is_inline<T> || std::same_as<T, Scalar>) {
      return std::get_if<T>(&held_);
    } else {
      if (std::same_as<T, Tensor> && is<Scalar>() && !shared_) {
        make_tensor();
      }
      return is<T>() ? static_cast<T*>(shared_.get()) : nullptr;
    }
  }

  template <class T>
  bool is() const {
    if constexpr (is_inline<T> || std::same_as<T, Scalar>) {
      return std::holds_alternative<T>(held_);
    } else {
      return (std::holds_alternative<Shared<T>>(held_) && shared_ != nullptr) ||
             (std::same_as<T, Tensor> && std::holds_alternative<Scalar>(held_));
    }
  }

  /// What it holds, moved out if nothing else refers to it, so that no handle lingers here.
  template <class T, class Result = T>
  Result take() && {
    T* held = get<T>();
    if (held == nullptr) {
      throw std::bad_variant_access();
    }
    held_ = Unbound{};
    const std::shared_ptr<void> shared = std::move(shared_);
    return shared.use_count() == 1 ? Result(std::move(*held)) : Result(*held);
  }

  /// Python's `is`.
  bool is_identical(const Value& other) const;
  /// Python's name for the type. Its methods are in the library under this prefix.
  std::string_view type_name() const;

private:
  /// Says what `shared_` points to. With the pointer kept apart, the variant is copied as bytes.
  template <class T>
  struct Shared {};
  struct TypeName;

  void make_tensor() const;

  std::variant<Unbound, None, bool, Integer, double, Complex, DType, Range, Slice, Ellipsis, Scalar,
               Shared<std::string>, Shared<Tensor>, Shared<Sequence>, Shared<Iterator>,
               Shared<Record>, Shared<Module>, Shared<Builtin>, Shared<Closure>, Shared<Method>,
               Shared<SharedVariable>, Shared<Dict>, Shared<Table>, Shared<TextColumn>>
      held_;
  mutable std::shared_ptr<void> shared_;
};

using Values = runtime::BlockVector<Value>;

/// Values inside another value. A chain of any length is destroyed in bounded stack.
struct Contents : Values {
  Contents(Values values = {}) : Values(std::move(values)) {}
  Contents(const Contents&) = default;
  Contents(Contents&&) = default;
  Contents& operator=(const Contents&) = default;
  Contents& operator=(Contents&&) = default;
  ~Contents();
};

/// A list or a tuple.
struct Sequence {
  Contents items;
  bool is_tuple = false;
};

/// Gives its items one at a time, once.
struct Iterator {
  std::function<std::optional<Value>()> next;
  int nesting = 0;            ///< of the iterators that `next` calls
  std::int64_t expected = 0;  ///< how many items, for showing progress; 0 if that is not known
};

/// Named, read-only fields, such as those of `finfo`.
struct Record {
  std::string type_name;
  std::vector<std::pair<std::string, Value>> fields;
  bool is_tuple = false;  ///< whether the fields can also be indexed and unpacked

  /// Null if there is no such field.
  const Value* find(std::string_view name) const;
};

/// A library function with its first argument given: `x.sum`.
struct Method {
  const Builtin* function;
  Value self;
};

/// A local variable that an inner function refers to. No expression has this value.
struct SharedVariable {
  Value value;
};

template <class T>
Value share(T held) {
  return runtime::share_block<T>(std::move(held));
}

bool is_tuple(const Value& value);

Value sequence_of(Values items, bool as_tuple);
Value list_of(Values items);
Value tuple_of(Values items);
Value tuple_of(const Dims& dims);
Value named_tuple(std::string type_name, std::vector<std::pair<std::string, Value>> fields);

/// The Python bool, int or float with this value.
Value number_of(Scalar number);

/// Refuses a list, tuple or string that would be too long.
void check_length(Integer length);
/// One level further into nested values, which is refused beyond the limit. A walk can be
/// interrupted here, since lists that share their items may make it endless.
int deeper(int nesting);

}  // namespace frit::language
