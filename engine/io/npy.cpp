#include "engine/io/npy.hpp"

#include <algorithm>
#include <bit>
#include <charconv>
#include <cstring>
#include <optional>

#include <frit/creation.hpp>
#include <frit/elementwise.hpp>
#include <frit/views.hpp>

#include "engine/io/type_code.hpp"
#include "ir/error.hpp"

namespace frit::io {
namespace {

constexpr std::string_view magic = "\x93NUMPY";
constexpr std::size_t data_alignment = 64;
constexpr std::size_t longest_header = 1 << 20;

struct Header {
  DType dtype = float64;
  std::int64_t characters = 0;  ///< in each element, if they are strings
  std::endian order = std::endian::little;
  bool is_fortran = false;
  Shape shape;
  std::size_t data_offset = 0;
};

// Reads a Python dict such as {'descr': '<f4', 'fortran_order': False, 'shape': (3, 4), }.
class HeaderParser {
public:
  explicit HeaderParser(std::string_view text) : rest_(text) {}

  Header parse() && {
    std::vector<std::string_view> missing{"descr", "fortran_order", "shape"};
    require(accept("{"));
    read_list("}", [&] {
      const std::string_view key = quoted();
      require(std::erase(missing, key) == 1 && accept(":"));
      read_value(key);
    });
    skip_spaces();
    require(missing.empty() && rest_.empty());
    return std::move(header_);
  }

private:
  static void require(bool condition) {
    if (!condition) {
      fail("its header is malformed");
    }
  }

  void skip_spaces() {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size()));
  }

  bool accept(std::string_view wanted) {
    skip_spaces();
    const bool found = rest_.starts_with(wanted);
    rest_.remove_prefix(found ? wanted.size() : 0);
    return found;
  }

  template <class ReadItem>
  void read_list(std::string_view closer, const ReadItem& read_item) {
    while (!accept(closer)) {
      read_item();
      require(accept(",") || rest_.starts_with(closer));
    }
  }

  std::string_view quoted() {
    const char quote = accept("'") ? '\'' : '"';
    require(quote == '\'' || accept("\""));
    const std::size_t end = rest_.find(quote);
    require(end != std::string_view::npos);
    return std::exchange(rest_, rest_.substr(end + 1)).substr(0, end);
  }

  void read_value(std::string_view key) {
    if (key == "descr") {
      read_dtype();
    } else if (key == "fortran_order") {
      header_.is_fortran = accept("True");
      require(header_.is_fortran || accept("False"));
    } else {
      require(accept("("));
      read_list(")", [&] { read_extent(); });
    }
  }

  void read_dtype() {
    if (accept("[")) {
      fail("it holds records, and frit has no structured dtypes");
    }
    std::string_view code = quoted();
    header_.order = code.starts_with('>') ? std::endian::big : std::endian::little;
    code.remove_prefix(code.find_first_of("<>|=") == 0 ? 1 : 0);
    if (code.starts_with('O')) {
      fail("it holds pickled Python objects, which frit does not read");
    }
    if (code.starts_with('U')) {
      const char* end = std::from_chars(code.begin() + 1, code.end(), header_.characters).ptr;
      require(end == code.end() && header_.characters > 0);
      return;
    }
    const std::optional<DType> dtype = dtype_of_code(code);
    if (!dtype) {
      fail("frit has no dtype '{}'", code.substr(0, 20));
    }
    header_.dtype = *dtype;
  }

  void read_extent() {
    std::int64_t extent = 0;
    const auto [end, error] = std::from_chars(rest_.begin(), rest_.end(), extent);
    require(error == std::errc{} && extent >= 0 && header_.shape.size() < max_rank);
    header_.shape.push_back(extent);
    rest_.remove_prefix(end - rest_.begin());
    accept("L");  // as Python 2 wrote it
  }

  std::string_view rest_;
  Header header_;
};

Header read_header(std::string_view bytes) {
  if (!is_npy(bytes)) {
    fail("it is not a .npy file");
  }
  std::size_t next = magic.size();
  const auto take = [&](std::size_t count) {
    if (count > bytes.size() - next) {
      fail("the file is truncated");
    }
    return bytes.substr(std::exchange(next, next + count), count);
  };
  const auto major = static_cast<std::uint8_t>(take(1)[0]);
  const auto minor = static_cast<std::uint8_t>(take(1)[0]);
  if (major < 1 || major > 3 || minor != 0) {
    fail("it is of version {}.{} of the format, and frit reads 1.0 to 3.0", major, minor);
  }
  std::uint32_t length = 0;
  const std::string_view length_bytes = take(major == 1 ? 2 : 4);
  std::memcpy(&length, length_bytes.data(), length_bytes.size());
  if (length > longest_header) {
    fail("its header is malformed: it claims to be {} bytes long", length);
  }
  Header header = HeaderParser(take(length)).parse();
  header.data_offset = next;
  return header;
}

// Strings are UTF-32, padded with zeros.
TextColumn read_strings(const Bytes& bytes, const Header& header) {
  if (header.shape.size() > 1) {
    fail("it holds strings with shape {}, and frit's text is a vector", to_string(header.shape));
  }
  const Tensor characters = bytes.tensor_at(
      header.data_offset, uint32, {header.shape.product(), header.characters}, header.order);
  const auto* first = static_cast<const char32_t*>(characters.raw_data());
  std::vector<std::string> cells;
  for (std::int64_t row = 0; row < characters.shape(0); ++row) {
    const std::u32string_view cell(first + row * header.characters, header.characters);
    cells.push_back(
        recode({reinterpret_cast<const char*>(cell.data()), 4 * (cell.find_last_not_of(U'\0') + 1)},
               "UTF-32LE", "UTF-8"));
  }
  return TextColumn(cells);
}

void write_header(Sink& sink, const std::string& code, bool is_fortran, const Shape& shape) {
  std::string header = fmt::format("{{'descr': '{}', 'fortran_order': {}, 'shape': {}, }}", code,
                                   is_fortran ? "True" : "False", to_string(shape));
  constexpr std::size_t before_header = magic.size() + 4;
  header.append(data_alignment - 1 - (before_header + header.size()) % data_alignment, ' ');
  header += '\n';
  const std::string version_and_length{1, 0, static_cast<char>(header.size() % 256),
                                       static_cast<char>(header.size() / 256)};
  sink.write(std::string(magic) + version_and_length + header);
}

void write_strings(Sink& sink, const TextColumn& column) {
  std::vector<std::string> words;
  std::size_t width = 4;
  for (const std::string& word : column.words()) {
    width = std::max(width, words.emplace_back(recode(word, "UTF-8", "UTF-32LE")).size());
  }
  write_header(sink, fmt::format("<U{}", width / 4), false, {column.size()});
  const std::string padding(width, '\0');
  for (const std::int32_t code : column.codes().to_vector<std::int32_t>()) {
    sink.write(words.at(code));
    sink.write(std::string_view(padding).substr(words[code].size()));
  }
}

}  // namespace

bool is_npy(std::string_view bytes) {
  return bytes.starts_with(magic);
}

FileContents read_npy(const Bytes& bytes, const LoadOptions& /*options*/) {
  Header header = read_header(bytes.data);
  if (header.characters > 0) {
    return read_strings(bytes, header);
  }
  if (header.is_fortran) {
    std::ranges::reverse(header.shape);
  }
  Tensor result = bytes.tensor_at(header.data_offset, header.dtype, header.shape, header.order);
  return header.is_fortran ? transpose(std::move(result)) : std::move(result);
}

void write_npy(Sink& sink, const FileContents& contents, const SaveOptions& /*options*/) {
  if (const auto* column = std::get_if<TextColumn>(&contents)) {
    write_strings(sink, *column);
    return;
  }
  Tensor x = to_tensor(contents);
  if (x.dtype() == bfloat16) {  // the format has no name for it, and float32 holds every value
    x = astype(std::move(x), float32);
  }
  const bool is_fortran = !x.is_contiguous() && transpose(x).is_contiguous();
  write_header(sink, (itemsize(x.dtype()) == 1 ? '|' : '<') + code_of(x.dtype()), is_fortran,
               x.shape());
  sink.write_elements(is_fortran ? transpose(x) : x);
}

}  // namespace frit::io
