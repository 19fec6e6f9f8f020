#pragma once

#include <bit>
#include <cstdint>
#include <iosfwd>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include <frit/table.hpp>
#include <frit/tensor.hpp>

namespace frit {

/// The text that NumPy's `print` gives. Of a large tensor, only the corners shown are computed.
std::string to_string(const Tensor& x);
std::ostream& operator<<(std::ostream& stream, const Tensor& x);

/// A name, or a position from 0; a negative one counts from the end.
using ColumnName = std::variant<std::string, std::int64_t>;

/// What is left unset is found from the file.
struct LoadOptions {
  std::string format;               ///< an extension without its dot, in place of the path's
  std::optional<DType> dtype;       ///< of raw bytes, or to give all numbers
  std::vector<ColumnName> columns;  ///< the only columns, or arrays of an archive, to read
  /// Whether a large file may be mapped. No other program may then shorten it while it is in use.
  bool may_map = true;

  // For raw bytes.
  Shape shape{-1};
  std::int64_t offset = 0;
  std::endian byte_order = std::endian::little;

  // For tables of text.
  std::optional<char> delimiter;  ///< a space stands for any run of spaces and tabs
  std::optional<char> decimal;
  std::optional<bool> header;  ///< if false, no line is taken for a title either
  std::vector<ColumnName> text_columns;
  std::string comment;  ///< starts a comment that ends a line without quotes
  std::string encoding;
  std::int64_t skip_lines = 0;
  std::optional<std::int64_t> max_rows;
  /// As in NumPy's `loadtxt`: "1,234" is no number, and a row may end anywhere past `columns`.
  bool is_plain = false;
};

struct SaveOptions {
  std::string format;             ///< an extension without its dot, in place of the path's
  std::optional<char> delimiter;  ///< of a table of text
  bool compress = false;          ///< for .npz and TIFF
};

/// Reads a file in the format that its extension names. "-" is standard input. .npy and raw bytes
/// are built in; for the other formats, see <frit/formats.hpp>.
FileContents load_contents(const std::string& path, const LoadOptions& options = {});
/// The same, for a file that must hold numbers, and for one that must hold named columns or arrays.
Tensor load(const std::string& path, const LoadOptions& options = {});
Table load_table(const std::string& path, const LoadOptions& options = {});

/// The files that match a shell's pattern, with "frame2" before "frame10". Arrays are stacked along
/// a new first axis, and the rows of tables follow one another.
FileContents load_stack(const std::string& pattern, const LoadOptions& options = {});

/// Replaces the file only once all of the new one is on the disk. "-" is standard output.
void save(const std::string& path, const FileContents& contents, const SaveOptions& options = {});

struct SavetxtOptions {
  /// In printf's style: one for every column, one for each, or one for the whole row. By default,
  /// "%.18e" for floats and "%d" for integers.
  std::vector<std::string> formats;
  std::string delimiter = " ";
  std::string newline = "\n";
  std::string header;
  std::string footer;
  std::string comments = "# ";  ///< what each line of the header and footer starts with
};

/// NumPy's `savetxt`, for a vector or a matrix.
void savetxt(const std::string& path, const Tensor& x, const SavetxtOptions& options = {});

}  // namespace frit
