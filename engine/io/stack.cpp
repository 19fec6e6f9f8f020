#include <glob.h>

#include <algorithm>
#include <cstring>
#include <set>

#include <frit/elementwise.hpp>
#include <frit/io.hpp>
#include <frit/joining.hpp>
#include <frit/reductions.hpp>

#include "engine/io/file.hpp"
#include "ir/printable.hpp"

namespace frit {
namespace {

std::vector<std::string> paths_matching(const std::string& pattern) {
  glob_t found{};
  const std::unique_ptr<glob_t, void (*)(glob_t*)> owner(&found, globfree);
  if (glob(pattern.c_str(), GLOB_NOSORT | GLOB_TILDE, nullptr, &found) != 0) {
    fail("no file matches it");
  }
  std::vector<std::string> paths(found.gl_pathv, found.gl_pathv + found.gl_pathc);
  std::ranges::sort(paths, [](const std::string& a, const std::string& b) {
    return strverscmp(a.c_str(), b.c_str()) < 0;
  });
  return paths;
}

bool has_rows(const FileContents& contents) {
  const Table* table = std::get_if<Table>(&contents);
  return table != nullptr && !table->is_archive();
}

Tensor stacked(const std::vector<std::string>& paths, std::vector<FileContents> files) {
  std::vector<Tensor> arrays;
  for (std::size_t file = 0; file < files.size(); ++file) {
    arrays.push_back(
        io::naming_path("stack", paths[file], [&] { return to_tensor(std::move(files[file])); }));
    if (arrays.back().shape() != arrays[0].shape()) {
      fail("'{}' has shape {}, and '{}' has {}", paths[0], to_string(arrays[0].shape()),
           paths[file], to_string(arrays.back().shape()));
    }
  }
  return stack(std::move(arrays));
}

/// A column that is text in one table may seem numbers in another, where it is empty or all digits.
/// That table is read again.
void agree_on_text(const std::vector<std::string>& paths, std::vector<FileContents>& files,
                   const LoadOptions& options) {
  std::set<std::string> text_names;
  for (const FileContents& file : files) {
    for (const auto& [name, column] : std::get<Table>(file).entries()) {
      if (std::holds_alternative<TextColumn>(column)) {
        text_names.insert(name);
      }
    }
  }
  for (std::size_t file = 0; file < files.size(); ++file) {
    LoadOptions with_text = options;
    for (const auto& [name, column] : std::get<Table>(files[file]).entries()) {
      if (std::holds_alternative<Tensor>(column) && text_names.contains(name)) {
        with_text.text_columns.emplace_back(name);
      }
    }
    if (with_text.text_columns != options.text_columns) {
      files[file] = load_table(paths[file], with_text);
    }
  }
}

Tensor joined_numbers(const std::string& name, const std::vector<Tensor>& parts) {
  Tensor whole = concatenate(parts);
  for (const Tensor& part : parts) {
    if (is_integer(part.dtype()) && is_float(whole.dtype()) &&
        any(abs(astype(part, float64)) >= 0x1p53)) {
      fail("float64 would round the integers in the column '{}'; give a dtype, or read it as text",
           printable(name));
    }
  }
  return whole;
}

Table joined(const std::vector<std::string>& paths, const std::vector<FileContents>& files) {
  const std::vector<Table::Entry>& first = std::get<Table>(files[0]).entries();
  std::vector<std::vector<Tensor>> numbers(first.size());
  std::vector<std::vector<std::string>> cells(first.size());
  for (std::size_t file = 0; file < files.size(); ++file) {
    io::naming_path("join", paths[file], [&] {
      const auto& table = std::get<Table>(files[file]);
      if (table.entries().size() != first.size()) {
        fail("it has {} columns, and '{}' has {}", table.entries().size(), paths[0], first.size());
      }
      for (std::size_t place = 0; place < first.size(); ++place) {
        if (std::holds_alternative<Tensor>(first[place].column)) {
          numbers[place].push_back(table[first[place].name]);
        } else {
          std::ranges::move(table.text(first[place].name).to_vector(),
                            std::back_inserter(cells[place]));
        }
      }
    });
  }
  Table result;
  for (std::size_t place = 0; place < first.size(); ++place) {
    const std::string& name = first[place].name;
    result.set(name, numbers[place].empty() ? Column(TextColumn(cells[place]))
                                            : joined_numbers(name, numbers[place]));
  }
  return result;
}

}  // namespace

FileContents load_stack(const std::string& pattern, const LoadOptions& options) {
  const auto paths = io::naming_path("load", pattern, [&] { return paths_matching(pattern); });
  std::vector<FileContents> files;
  files.reserve(paths.size());
  for (const std::string& path : paths) {
    files.push_back(load_contents(path, options));
  }
  return io::naming_path("load", pattern, [&]() -> FileContents {
    if (!std::ranges::all_of(files, has_rows)) {
      return stacked(paths, std::move(files));
    }
    agree_on_text(paths, files, options);
    return joined(paths, files);
  });
}

}  // namespace frit
