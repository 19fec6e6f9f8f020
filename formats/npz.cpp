#include <zip.h>

#include <array>
#include <deque>

#include "formats/formats.hpp"
#include "ir/error.hpp"
#include "ir/printable.hpp"

namespace frit::formats {
namespace {

constexpr std::string_view member_extension = ".npy";
constexpr int deflate_level = 6;
// 1980 is the first year that zip has. A fixed time gives the same arrays the same file.
constexpr zip_uint16_t first_of_january_1980 = 1 << 5 | 1;

using Source = std::unique_ptr<zip_source_t, void (*)(zip_source_t*)>;
using Zip = std::unique_ptr<zip_t, void (*)(zip_t*)>;

Source source_of(std::string_view bytes) {
  Source source(zip_source_buffer_create(bytes.data(), bytes.size(), 0, nullptr), zip_source_free);
  if (source == nullptr) {
    throw std::bad_alloc();
  }
  return source;
}

Zip open(const Source& source, int flags) {
  zip_error_t error;
  zip_error_init(&error);
  const std::unique_ptr<zip_error_t, void (*)(zip_error_t*)> owner(&error, zip_error_fini);
  Zip zip(zip_open_from_source(source.get(), flags, &error), zip_discard);
  if (zip == nullptr) {
    fail("it is truncated, or is not a .npz file: {}", zip_error_strerror(&error));
  }
  zip_source_keep(source.get());
  return zip;
}

void check(const Zip& zip, bool succeeded) {
  if (!succeeded) {
    fail("{}", zip_strerror(zip.get()));
  }
}

Column read_member(const Zip& zip, const zip_stat_t& member) {
  const std::unique_ptr<zip_file_t, int (*)(zip_file_t*)> file(
      zip_fopen_index(zip.get(), member.index, 0), zip_fclose);
  check(zip, file != nullptr);
  // The checksum is tested on reading past the end.
  const auto bytes = std::make_unique_for_overwrite<char[]>(member.size + 1);
  std::uint64_t size = 0;
  for (std::int64_t count = 1; count > 0; size += count) {
    count = zip_fread(file.get(), bytes.get() + size, member.size + 1 - size);
    if (count < 0) {
      fail("{}", zip_file_strerror(file.get()));
    }
  }
  if (size != member.size) {
    fail("its length is not the {} bytes that the archive claims", member.size);
  }
  FileContents array = decode({{bytes.get(), size}}, {.format = "npy"});
  const auto* words = std::get_if<TextColumn>(&array);
  return words != nullptr ? Column(*words) : to_tensor(std::move(array));
}

FileContents read(const Bytes& bytes, const LoadOptions& options) {
  if (bytes.data.empty()) {
    fail("it is empty");
  }
  const Zip zip = open(source_of(bytes.data), ZIP_RDONLY);
  std::vector<zip_stat_t> members(zip_get_num_entries(zip.get(), 0));
  std::vector<std::string> names;
  double claimed = 0;
  for (zip_stat_t& member : members) {
    check(zip, zip_stat_index(zip.get(), names.size(), 0, &member) == 0);
    std::string_view name = member.name;
    if (name == "[Content_Types].xml" || name == "mimetype") {
      fail("it is an office document; save it as CSV");
    }
    name.remove_suffix(name.ends_with(member_extension) ? member_extension.size() : 0);
    names.emplace_back(name);
    claimed += static_cast<double>(member.size);
  }
  check_claim(claimed, bytes.data.size(), deflate_ratio);

  Table archive = Table::archive();
  for (const std::size_t position : positions_of(options.columns, names)) {
    try {
      archive.set(names[position], read_member(zip, members[position]));
    } catch (const Error& error) {
      fail("in '{}': {}", printable(names[position]), error.what());
    }
  }
  return archive;
}

void copy(const Source& source, Sink& sink) {
  std::array<char, 1 << 16> block{};
  std::int64_t count = zip_source_open(source.get());
  while (count >= 0 && (count = zip_source_read(source.get(), block.data(), block.size())) > 0) {
    sink.write({block.data(), static_cast<std::size_t>(count)});
  }
  if (count < 0) {
    fail("{}", zip_error_strerror(zip_source_error(source.get())));
  }
}

void write(Sink& sink, const FileContents& contents, const SaveOptions& options) {
  const Table archive = as_archive(contents);
  if (archive.entries().empty()) {
    fail("there are no arrays to write");
  }
  std::deque<StringSink> members;
  const Source output = source_of({});
  Zip zip = open(output, ZIP_TRUNCATE);
  for (const auto& [name, column] : archive.entries()) {
    encode(members.emplace_back(), std::visit([](auto held) { return FileContents(held); }, column),
           {.format = "npy"});
    const Source member = source_of(members.back().bytes);
    const std::string file_name = name + std::string(member_extension);
    const std::int64_t index =
        zip_file_add(zip.get(), file_name.c_str(), member.get(), ZIP_FL_ENC_UTF_8);
    check(zip, index >= 0);
    zip_source_keep(member.get());
    check(zip, zip_file_set_dostime(zip.get(), index, 0, first_of_january_1980, 0) == 0);
    check(zip, zip_set_file_compression(zip.get(), index,
                                        options.compress ? ZIP_CM_DEFLATE : ZIP_CM_STORE,
                                        deflate_level) == 0);
  }
  check(zip, zip_close(zip.get()) == 0);
  std::ignore = zip.release();  // closing has freed it
  copy(output, sink);
}

}  // namespace

FileFormat npz() {
  return {"npz", read, write, [](std::string_view bytes) { return bytes.starts_with("PK\3\4"); }};
}

}  // namespace frit::formats
