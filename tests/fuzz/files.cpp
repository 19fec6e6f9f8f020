#include "fuzz/files.hpp"

#include <array>

#include <frit/file_format.hpp>
#include <frit/formats.hpp>

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace frit;
  [[maybe_unused]] static const bool has_formats = (add_common_formats(), true);
  // Without a format, the bytes choose their reader.
  static const std::array ways{
      LoadOptions{},
      LoadOptions{
          .format = "txt", .dtype = int16, .delimiter = ' ', .header = false, .comment = "#"},
      LoadOptions{.format = "csv", .columns = {-1, 0}, .decimal = ',', .header = true}};
  for (const LoadOptions& options : ways) {
    try {
      decode({{reinterpret_cast<const char*>(data), size}}, options);
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): a refusal is a right answer
    }
  }
  return 0;
}
