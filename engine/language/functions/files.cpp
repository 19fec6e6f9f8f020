#include <frit/creation.hpp>
#include <frit/io.hpp>
#include <frit/views.hpp>

#include "engine/language/library.hpp"
#include "engine/language/values/tables.hpp"
#include "ir/error.hpp"

namespace frit::language {
namespace {

using Text = std::optional<std::string>;
using Count = std::optional<std::int64_t>;

std::optional<char> character_in(std::string_view parameter, const Text& text) {
  if (text && text->size() != 1) {
    fail("{} must be one ASCII character, not '{}'", parameter, *text);
  }
  return text ? std::optional(text->front()) : std::nullopt;
}

/// One item, or a sequence of them; None is no item.
Values one_or_more(const Value& value) {
  return value.is<None>()                                     ? Values()
         : value.is<std::string>() || is_single_number(value) ? Values{value}
                                                              : to<Values>(value);
}

std::vector<ColumnName> column_names(const Value& value) {
  std::vector<ColumnName> names;
  for (const Value& item : one_or_more(value)) {
    names.push_back(item.is<std::string>() ? ColumnName(to<std::string>(item))
                                           : to<std::int64_t>(item));
  }
  return names;
}

/// A dtype may name its byte order, as ">f4" does.
void set_dtype(LoadOptions& options, const Value& dtype) {
  const std::string* code = dtype.get<std::string>();
  if (code != nullptr && code->starts_with('>')) {
    options.byte_order = std::endian::big;
    options.dtype = to<DType>(code->substr(1));
  } else if (!dtype.is<None>()) {
    options.dtype = to<DType>(dtype);
  }
}

constexpr std::string_view load_parameters =
    "file, mmap_mode='c', allow_pickle=False, *, format=None, dtype=None, shape=-1, offset=0, "
    "usecols=None, text=None, delimiter=None, decimal=None, header=None, skiprows=0, "
    "max_rows=None, encoding=None";
template <FileContents (*read)(const std::string&, const LoadOptions&)>
Value loaded(const std::string& file, const Text& mmap_mode, bool /*pickles are never read*/,
             const Text& format, const Value& dtype, const Shape& shape, std::int64_t offset,
             const Value& columns, const Value& text_columns, const Text& delimiter,
             const Text& decimal, std::optional<bool> header, std::int64_t skip_lines,
             Count max_rows, const Text& encoding) {
  LoadOptions options{
      .format = format.value_or(""),
      .columns = column_names(columns),
      .may_map = mmap_mode && chosen<bool>("mmap_mode", *mmap_mode, {{"c", true}, {"r", true}}),
      .shape = shape,
      .offset = offset,
      .delimiter = character_in("delimiter", delimiter),
      .decimal = character_in("decimal", decimal),
      .header = header,
      .text_columns = column_names(text_columns),
      .encoding = encoding.value_or(""),
      .skip_lines = skip_lines,
      .max_rows = max_rows};
  set_dtype(options, dtype);
  return value_of(read(file, options));
}

Tensor load_text(const std::string& file, DType dtype, const Text& comments, const Text& delimiter,
                 std::int64_t skip_lines, const Value& columns, bool unpack, int least_rank,
                 const Text& encoding, Count max_rows) {
  if (least_rank < 0 || least_rank > 2) {
    fail("ndmin must be 0, 1 or 2, not {}", least_rank);
  }
  Tensor x = load(file, {.format = "txt",
                         .dtype = dtype,
                         .columns = column_names(columns),
                         .delimiter = character_in("delimiter", delimiter).value_or(' '),
                         .decimal = '.',
                         .header = false,
                         .comment = comments.value_or(""),
                         .encoding = encoding.value_or(""),
                         .skip_lines = skip_lines,
                         .max_rows = max_rows,
                         .is_plain = true});
  if (least_rank < 2) {
    x = least_rank == 1 && x.size() == 1 ? ravel(std::move(x)) : squeeze(std::move(x));
  }
  return unpack ? transpose(std::move(x)) : std::move(x);
}

void save_text(const std::string& file, const Tensor& x, const Value& formats,
               const std::string& delimiter, const std::string& newline, const std::string& header,
               const std::string& footer, const std::string& comments) {
  SavetxtOptions options{{}, delimiter, newline, header, footer, comments};
  for (const Value& format : one_or_more(formats)) {
    options.formats.push_back(to<std::string>(format));
  }
  savetxt(file, x, options);
}

template <bool Compress>
void save_archive(const std::string& file, const Values& unnamed, const Value& named) {
  auto archive = std::get<Table>(to<FileContents>(named));
  for (std::size_t position = 0; position < unnamed.size(); ++position) {
    const std::string name = fmt::format("arr_{}", position);
    if (archive.contains(name)) {
      fail("'{}' names both a keyword and an array given by position", name);
    }
    archive.set(name, to<Column>(unnamed[position]));
  }
  save(file.ends_with(".npz") || file == "-" ? file : file + ".npz", archive,
       {.format = "npz", .compress = Compress});
}

Tensor from_file(const std::string& file, const Value& dtype, std::int64_t count,
                 std::int64_t offset) {
  LoadOptions options{.format = "raw", .dtype = float64, .shape = {count}, .offset = offset};
  set_dtype(options, dtype);
  return load(file, options);
}

}  // namespace

void add_files(Library& library) {
  library.add({
      {"load", load_parameters,
       "the array, table or archive in a file, in the format that its extension names",
       loaded<load_contents>},
      {"builtins.load_stack", load_parameters,
       "the files that match a pattern, with arrays stacked and tables end to end",
       loaded<load_stack>},
      {"save", "file, arr, allow_pickle=False, *, format=None, delimiter=None, compress=False",
       "writes an array, a table or a dict of arrays, in the format that the extension names",
       [](const std::string& file, const FileContents& contents, bool /*nothing is pickled*/,
          const Text& format, const Text& delimiter, bool compress) {
         save(file, contents,
              {format.value_or(""), character_in("delimiter", delimiter), compress});
       }},
      {"savez", "file, *args, **kwds", "writes arrays by name to a .npz file", save_archive<false>},
      {"savez_compressed", "file, *args, **kwds", "writes arrays by name to a compressed .npz file",
       save_archive<true>},
      {"loadtxt",
       "fname, dtype='float64', comments='#', delimiter=None, *, skiprows=0, usecols=None, "
       "unpack=False, ndmin=0, encoding=None, max_rows=None",
       "the numbers in a text file; an empty cell is NaN", load_text},
      {"savetxt",
       R"(fname, X, fmt=None, delimiter=' ', newline='\n', header='', footer='', comments='# ')",
       "writes a vector or a matrix as text; fmt is '%.18e' for floats and '%d' for integers",
       save_text},
      {"fromfile", "file, dtype='float64', count=-1, *, offset=0", "a file's raw bytes as a vector",
       from_file},
      {"ndarray.tofile", "a, file", "writes the elements as raw bytes, in C order",
       [](const Tensor& x, const std::string& file) { save(file, x, {.format = "raw"}); }},
  });
}

}  // namespace frit::language
