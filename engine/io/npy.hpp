#pragma once

#include <frit/file_format.hpp>

namespace frit::io {

/// Versions 1 to 3, in C or Fortran order and either byte order. A vector of strings is text.
FileContents read_npy(const Bytes& bytes, const LoadOptions& options);
void write_npy(Sink& sink, const FileContents& contents, const SaveOptions& options);
bool is_npy(std::string_view bytes);

}  // namespace frit::io
