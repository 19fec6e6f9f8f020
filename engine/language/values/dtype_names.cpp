#include "engine/language/values/dtype_names.hpp"

#include "engine/io/type_code.hpp"

namespace frit::language {

std::optional<DType> dtype_named(std::string_view text) {
  for (const DTypeInfo& row : dtype_table) {
    if (row.name == text) {
      return row.dtype;
    }
  }
  for (const auto& [alias, dtype] : dtype_aliases) {
    if (alias == text) {
      return dtype;
    }
  }
  if (text == "int" || text == "float" || text == "complex") {
    return text == "int" ? int64 : text == "float" ? float64 : complex128;
  }
  return io::dtype_of_code(text);
}

}  // namespace frit::language
