// Any bytes must be read, or be refused with an error. FRIT_FUZZ_FORMAT may name one reader.

#include "fuzz/files.hpp"

#include <cstdlib>

#include <frit/file_format.hpp>
#include <frit/formats.hpp>
#include <frit/frit.hpp>

namespace {

/// Each bit of `choices` sets an option that is otherwise found from the file.
frit::LoadOptions options_for(const std::string& format, unsigned choices) {
  frit::LoadOptions options{.format = format};
  const auto is_chosen = [&] { return std::exchange(choices, choices / 2) % 2 != 0; };
  options.delimiter = is_chosen() ? std::optional(' ') : std::nullopt;
  options.decimal = is_chosen() ? std::optional(',') : std::nullopt;
  options.header = is_chosen() ? std::optional(false) : std::nullopt;
  options.comment = is_chosen() ? "#" : "";
  options.skip_lines = is_chosen() ? 1 : 0;
  options.max_rows = is_chosen() ? std::optional(2) : std::nullopt;
  if (is_chosen()) {
    options.columns = {-1, 0};
  }
  if (is_chosen()) {
    options.text_columns = {0};
  }
  return options;
}

/// Reads every element, as a user would.
void look_at(const frit::Column& column) {
  if (const auto* words = std::get_if<frit::TextColumn>(&column)) {
    words->to_vector();
  } else {
    std::get<frit::Tensor>(column).copy();
  }
}

std::vector<frit::LoadOptions> ways_to_read(std::string_view data) {
  using frit::LoadOptions;
  static const char* const format = std::getenv("FRIT_FUZZ_FORMAT");
  if (format != nullptr) {
    const auto choices = static_cast<unsigned>(std::hash<std::string_view>()(data));
    return {options_for(format, choices % 2 == 0 ? 0 : choices / 2 & choices >> 9)};
  }
  // Without a format, the bytes choose their reader.
  return {
      LoadOptions{},
      LoadOptions{
          .format = "txt", .dtype = frit::int16, .delimiter = ' ', .header = false, .comment = "#"},
      LoadOptions{.format = "csv", .columns = {-1, 0}, .decimal = ',', .header = true}};
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  [[maybe_unused]] static const bool has_formats = (frit::add_common_formats(), true);
  const std::string_view bytes(reinterpret_cast<const char*>(data), size);
  for (const frit::LoadOptions& options : ways_to_read(bytes)) {
    try {
      const frit::FileContents contents = frit::decode({bytes}, options);
      if (const auto* table = std::get_if<frit::Table>(&contents)) {
        for (const frit::Table::Entry& entry : table->entries()) {
          look_at(entry.column);
        }
      } else if (const auto* array = std::get_if<frit::Tensor>(&contents)) {
        look_at(*array);
      }
    } catch (const frit::Error&) {  // NOLINT(bugprone-empty-catch): a refusal is a right answer
    }
  }
  return 0;
}
