#pragma once

#include <cstddef>

#include <frit/file_format.hpp>

namespace frit::formats {

FileFormat npz();
FileFormat png();
FileFormat safetensors();
FileFormat tiff();

FileContents read_text(const Bytes& bytes, const LoadOptions& options);
void write_text(Sink& sink, const FileContents& contents, char delimiter);

/// How far into a file to look for a sign that it is not text.
inline constexpr std::size_t sniffed_bytes = 4096;

inline bool has_utf16_mark(std::string_view bytes) {
  return bytes.starts_with("\xff\xfe") || bytes.starts_with("\xfe\xff");
}

/// The most that Deflate can shrink its input by.
inline constexpr double deflate_ratio = 1032;

/// Refuses a header's claim that no file of this size could back, before memory is taken for it.
void check_claim(double claimed_bytes, std::size_t file_bytes, double greatest_ratio);

/// The positions of the wanted names, or of all if none is wanted.
std::vector<std::size_t> positions_of(const std::vector<ColumnName>& wanted,
                                      const std::vector<std::string>& names);

/// One array has the name that NumPy gives it.
Table as_archive(const FileContents& contents);

}  // namespace frit::formats
