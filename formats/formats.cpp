#include "formats/formats.hpp"

#include <algorithm>
#include <numeric>

#include <frit/formats.hpp>

#include "ir/error.hpp"
#include "ir/printable.hpp"

namespace frit::formats {
namespace {

bool is_text(std::string_view bytes) {
  const auto is_binary = [](unsigned char byte) { return byte < '\t'; };
  return has_utf16_mark(bytes) ||
         (!bytes.empty() && std::ranges::none_of(bytes.substr(0, sniffed_bytes), is_binary));
}

template <char Delimiter>
FileFormat text(std::string extension) {
  const auto write = [](Sink& sink, const FileContents& contents, const SaveOptions& options) {
    write_text(sink, contents, options.delimiter.value_or(Delimiter));
  };
  return {std::move(extension), read_text, write, is_text, true};
}

std::size_t position_of(const ColumnName& wanted, const std::vector<std::string>& names) {
  if (const auto* position = std::get_if<std::int64_t>(&wanted)) {
    if (*position < -std::ssize(names) || *position >= std::ssize(names)) {
      fail("it has {} columns, and so none at position {}", names.size(), *position);
    }
    return *position < 0 ? *position + names.size() : *position;
  }
  const auto found = std::ranges::find(names, std::get<std::string>(wanted));
  if (found == names.end()) {
    fail("it has nothing named '{}', only {}", std::get<std::string>(wanted), listed(names));
  }
  return found - names.begin();
}

}  // namespace

void check_claim(double claimed_bytes, std::size_t file_bytes, double greatest_ratio) {
  if (claimed_bytes > static_cast<double>(file_bytes) * greatest_ratio) {
    fail("it claims to hold {:.0f} bytes, which is more than a file of {} can", claimed_bytes,
         file_bytes);
  }
}

std::vector<std::size_t> positions_of(const std::vector<ColumnName>& wanted,
                                      const std::vector<std::string>& names) {
  std::vector<std::size_t> positions(wanted.empty() ? names.size() : 0);
  std::iota(positions.begin(), positions.end(), 0);
  for (const ColumnName& one : wanted) {
    positions.push_back(position_of(one, names));
  }
  return positions;
}

Table as_archive(const FileContents& contents) {
  if (const Table* table = std::get_if<Table>(&contents)) {
    return *table;
  }
  const auto* words = std::get_if<TextColumn>(&contents);
  return Table::archive({{"arr_0", words != nullptr ? Column(*words) : to_tensor(contents)}});
}

}  // namespace frit::formats

namespace frit {

void add_common_formats() {
  using namespace formats;
  FileFormat tif = tiff();
  tif.extension = "tif";
  for (const FileFormat& format : {npz(), safetensors(), png(), tiff(), tif, text<','>("csv"),
                                   text<'\t'>("tsv"), text<'\t'>("txt")}) {
    add_format(format);
  }
}

}  // namespace frit
