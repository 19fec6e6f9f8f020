#include <algorithm>

#include <frit/creation.hpp>
#include <frit/dtypes.hpp>

#include "engine/language/library.hpp"

// What the Python Array API standard has for asking about a library and its devices.
namespace frit::language {
namespace {

Value the_device() {
  return std::string("cpu");
}

Value capabilities(const Value& /*info*/) {
  return share(Record{
      "capabilities",
      {{"boolean indexing", true}, {"data-dependent shapes", true}, {"max dimensions", max_rank}}});
}

Value default_dtypes(const Value& /*info*/) {
  return share(Record{"default_dtypes",
                      {{"real floating", float64},
                       {"complex floating", complex128},
                       {"integral", int64},
                       {"indexing", int64}}});
}

Value standard_dtypes(const Value& /*info*/, const Value& kind) {
  const Values kinds = kind.is<None>()          ? Values{}
                       : kind.is<std::string>() ? Values{kind}
                                                : to<Values>(kind);
  Record found{"dtypes"};
  for (const DTypeInfo& row : dtype_table) {
    const auto includes = [&](const Value& one) {
      return isdtype(row.dtype, to<std::string>(one));
    };
    if (!is_narrow_float(row.dtype) && (kind.is<None>() || std::ranges::any_of(kinds, includes))) {
      found.fields.emplace_back(row.name, row.dtype);
    }
  }
  return share(std::move(found));
}

Tensor from_dlpack(const Value& x, std::optional<bool> copy) {
  const Tensor* array = x.get<Tensor>();
  if (array == nullptr) {
    refuse_type(x, "an array");
  }
  return copy == true ? array->copy() : *array;
}

}  // namespace

void add_array_api(Library& library) {
  library.add({
      {"from_dlpack", "x, *, copy=None, device=None",
       "x, or a copy; a program sees no arrays but frit's", from_dlpack},
      {"__array_namespace_info__", "", "an Info, whose methods describe the library",
       [] { return share(Record{"Info"}); }},
      {"Info.capabilities", "info", "the optional features, by name", capabilities},
      {"Info.default_device", "info", "'cpu'", [](const Value&) { return the_device(); }},
      {"Info.devices", "info", "['cpu']", [](const Value&) { return list_of({the_device()}); }},
      {"Info.default_dtypes", "info, *, device=None", "the default dtype of each kind, by name",
       default_dtypes},
      {"Info.dtypes", "info, *, kind=None, device=None", "the standard's dtypes, by name",
       standard_dtypes},
      {"ndarray.__array_namespace__", "a", "the module np",
       [](const Tensor&) { return *Library::instance().find("builtins.numpy"); }},
      {"ndarray.device", "a", "'cpu'", [](const Tensor&) { return the_device(); }, Role::attribute},
      {"ndarray.to_device", "a, device", "a, since the only device is 'cpu'",
       [](Value a) { return a; }},
  });
  library.add_constant("__array_api_version__", std::string("2024.12"));
}

}  // namespace frit::language
