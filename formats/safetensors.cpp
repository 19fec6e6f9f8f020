#include <algorithm>
#include <cstring>
#include <nlohmann/json.hpp>

#include "formats/formats.hpp"
#include "ir/error.hpp"
#include "ir/printable.hpp"

// The length of a JSON header in 8 bytes, the header, and then each array's elements.
namespace frit::formats {
namespace {

using Json = nlohmann::json;

constexpr std::size_t length_bytes = 8;
constexpr std::size_t data_alignment = 64;
constexpr std::uint64_t longest_header = 100'000'000;
constexpr std::string_view metadata_key = "__metadata__";

std::string code_of(DType dtype) {
  constexpr std::string_view letter_of_kind = "?UIFC";
  return dtype == bool_      ? "BOOL"
         : dtype == bfloat16 ? "BF16"
                             : fmt::format("{}{}", letter_of_kind[static_cast<int>(kind(dtype))],
                                           8 * itemsize(dtype));
}

std::uint64_t count_in(const Json& number) {
  if (!number.is_number_unsigned() || number.get<std::int64_t>() < 0) {
    fail("its header is malformed: a size or an offset is not a count");
  }
  return number;
}

struct Member {
  std::string name;
  std::string code;
  Shape shape;
  std::uint64_t begin = 0;
  std::uint64_t end = 0;

  Tensor read(const Bytes& data) const {
    const auto* row = std::ranges::find(dtype_table, code,
                                        [](const DTypeInfo& one) { return code_of(one.dtype); });
    if (row == dtype_table.end()) {
      fail("'{}' has dtype {}, which frit lacks", printable(name), printable(code.substr(0, 20)));
    }
    if (byte_count(row->dtype, shape) != static_cast<double>(end - begin)) {
      fail("its header is malformed: '{}' has {} bytes for {} with shape {}", printable(name),
           end - begin, row->name, to_string(shape));
    }
    return data.tensor_at(begin, row->dtype, shape);
  }
};

/// In the order of their elements.
std::vector<Member> members_in(std::string_view header) try {
  const Json parsed = Json::parse(header);
  std::vector<Member> members;
  for (const auto& [name, entry] : parsed.get_ref<const Json::object_t&>()) {
    if (name == metadata_key) {
      continue;
    }
    const Json& offsets = entry.at("data_offsets");
    members.push_back(
        {name, entry.at("dtype"), {}, count_in(offsets.at(0)), count_in(offsets.at(1))});
    for (const Json& extent : entry.at("shape").get_ref<const Json::array_t&>()) {
      members.back().shape.push_back(static_cast<std::int64_t>(count_in(extent)));
    }
  }
  std::ranges::stable_sort(members, {},
                           [](const Member& one) { return std::pair(one.begin, one.end); });
  return members;
} catch (const Json::exception& error) {
  fail("its header is malformed: {:.200}", error.what());
}

bool is_safetensors(std::string_view bytes) {
  return bytes.size() > length_bytes && bytes.substr(4, 5) == std::string_view("\0\0\0\0{", 5);
}

FileContents read(const Bytes& bytes, const LoadOptions& options) {
  if (!is_safetensors(bytes.data)) {
    fail("it is not a safetensors file");
  }
  std::uint64_t length = 0;
  std::memcpy(&length, bytes.data.data(), length_bytes);
  if (length > std::min(longest_header, bytes.data.size() - length_bytes)) {
    fail("the file is truncated or malformed: its header claims to be {} bytes long", length);
  }
  const std::vector<Member> members = members_in(bytes.data.substr(length_bytes, length));
  std::vector<std::string> names;
  std::uint64_t covered = 0;
  for (const Member& member : members) {
    if (member.begin != std::exchange(covered, member.end) || member.end < member.begin) {
      fail("its header is malformed: '{}' does not start where the array before ends",
           printable(member.name));
    }
    names.push_back(member.name);
  }
  const Bytes data{bytes.data.substr(length_bytes + length), bytes.mapping};
  Table archive = Table::archive();
  for (const std::size_t position : positions_of(options.columns, names)) {
    archive.set(names[position], members[position].read(data));
  }
  return archive;
}

void write(Sink& sink, const FileContents& contents, const SaveOptions& /*options*/) {
  const Table archive = as_archive(contents);
  std::vector<std::pair<std::string, Tensor>> arrays;
  for (const Table::Entry& entry : archive.entries()) {
    arrays.emplace_back(entry.name, archive[entry.name]);
  }
  // With the widest elements first, every array is aligned.
  std::ranges::stable_sort(arrays, {},
                           [](const auto& one) { return -itemsize(one.second.dtype()); });

  Json entries = Json::object();
  std::int64_t offset = 0;
  for (const auto& [name, x] : arrays) {
    if (x.dtype() == complex128 || name == metadata_key) {
      fail("the format cannot hold {} named '{}'", frit::name(x.dtype()), name);
    }
    entries[name] = {{"dtype", code_of(x.dtype())},
                     {"shape", std::vector(x.shape().begin(), x.shape().end())},
                     {"data_offsets", {offset, offset + x.nbytes()}}};
    offset += x.nbytes();
  }
  std::string header = entries.dump(-1, ' ', false, Json::error_handler_t::replace);
  header.append(-(length_bytes + header.size()) % data_alignment, ' ');
  const std::uint64_t length = header.size();
  sink.write({reinterpret_cast<const char*>(&length), length_bytes});
  sink.write(header);
  for (const auto& [name, x] : arrays) {
    sink.write_elements(x);
  }
}

}  // namespace

FileFormat safetensors() {
  return {"safetensors", read, write, is_safetensors};
}

}  // namespace frit::formats
