#include "engine/io/npy.hpp"

#include <algorithm>
#include <bit>
#include <charconv>
#include <optional>

#include <frit/creation.hpp>
#include <frit/elementwise.hpp>
#include <frit/views.hpp>

#include "engine/io/type_code.hpp"
#include "ir/error.hpp"

namespace frit::io {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr std::string_view magic = "\x93NUMPY";
constexpr std::size_t data_alignment = 64;
constexpr std::size_t longest_header = 1 << 20;

struct Header {
  DType dtype = float64;
  bool is_big_endian = false;
  bool is_fortran = false;
  Shape shape;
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
    header_.is_big_endian = code.starts_with('>');
    code.remove_prefix(code.find_first_of("<>|=") == 0 ? 1 : 0);
    if (code.starts_with('O')) {
      fail("it holds pickled Python objects, which frit does not read");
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

Header read_header(InputFile& file) {
  if (file.remaining() < magic.size() || file.read_text(magic.size()) != magic) {
    fail("it is not a .npy file");
  }
  std::array<std::uint8_t, 2> version{};
  file.read(version.data(), version.size());
  if (version[0] < 1 || version[0] > 3 || version[1] != 0) {
    fail("it is of version {}.{} of the format, and frit reads 1.0 to 3.0", version[0], version[1]);
  }
  std::uint32_t length = 0;
  file.read(&length, version[0] == 1 ? 2 : 4);
  if (length > longest_header) {
    fail("its header is malformed: it claims to be {} bytes long", length);
  }
  return HeaderParser(file.read_text(length)).parse();
}

void check_size(const Header& header, std::uint64_t available) {
  // In floating point, which cannot wrap, and is exact for any size that a file can have.
  double bytes = itemsize(header.dtype);
  for (const std::int64_t extent : header.shape) {
    bytes = extent == 0 || bytes == 0 ? 0 : bytes * static_cast<double>(extent);
  }
  if (bytes > static_cast<double>(available)) {
    fail("the file is truncated: {} with shape {} takes {} bytes, and it holds {}",
         name(header.dtype), to_string(header.shape), bytes, available);
  }
}

std::string preamble(const Tensor& x, bool is_fortran) {
  std::string header = fmt::format("{{'descr': '{}{}', 'fortran_order': {}, 'shape': {}, }}",
                                   itemsize(x.dtype()) == 1 ? '|' : '<', code_of(x.dtype()),
                                   is_fortran ? "True" : "False", to_string(x.shape()));
  constexpr std::size_t before_header = magic.size() + 4;
  header.append(data_alignment - 1 - (before_header + header.size()) % data_alignment, ' ');
  header += '\n';
  const std::string version_and_length{1, 0, static_cast<char>(header.size() % 256),
                                       static_cast<char>(header.size() / 256)};
  return std::string(magic) + version_and_length + header;
}

}  // namespace

Tensor read_npy(InputFile& file) {
  Header header = read_header(file);
  check_size(header, file.remaining());
  if (header.is_fortran) {
    std::ranges::reverse(header.shape);
  }
  Tensor result = empty(header.shape, header.dtype);
  const std::span bytes(static_cast<std::uint8_t*>(result.mutable_raw_data()), result.nbytes());
  file.read(bytes.data(), bytes.size());

  if (header.is_big_endian) {
    const int part_size = itemsize(real_dtype(header.dtype));
    for (std::size_t first = 0; first < bytes.size(); first += part_size) {
      std::ranges::reverse(bytes.subspan(first, part_size));
    }
  }
  if (header.dtype == bool_) {  // kernels count on 0 or 1
    std::ranges::replace_if(bytes, [](std::uint8_t byte) { return byte > 1; }, 1);
  }
  return header.is_fortran ? transpose(std::move(result)) : std::move(result);
}

void write_npy(OutputFile& file, const Tensor& x) {
  if (x.dtype() == bfloat16) {  // the format has no name for it, and float32 holds every value
    write_npy(file, astype(x, float32));
    return;
  }
  const bool is_fortran = !x.is_contiguous() && transpose(x).is_contiguous();
  const Tensor dense = is_fortran ? transpose(x) : ascontiguousarray(x);
  const std::string start = preamble(x, is_fortran);
  file.write(start.data(), start.size());
  file.write(dense.raw_data(), dense.nbytes());
}

}  // namespace frit::io
