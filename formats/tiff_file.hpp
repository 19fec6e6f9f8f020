#pragma once

#include <tiffio.h>

#include <cstdint>
#include <string>
#include <string_view>

namespace frit::formats {

/// libtiff's handle on a file in memory. Its messages become errors, and are never printed.
class TiffFile {
public:
  /// `mode` is `TIFFOpen`'s. For writing, there are no bytes.
  TiffFile(std::string_view bytes, const char* mode);
  TiffFile(const TiffFile&) = delete;
  TiffFile& operator=(const TiffFile&) = delete;
  ~TiffFile() { TIFFClose(handle_); }

  TIFF* handle() const { return handle_; }
  std::string_view bytes() const { return bytes_; }
  /// Fails with libtiff's first message.
  void check(bool succeeded) const;

  /// libtiff takes a file that ends within the link to its next page for one with no more pages.
  bool has_read_past_end() const { return has_read_past_end_; }

  /// The tag's value or default, or else 0.
  template <class T>
  T field(std::uint32_t tag) const {
    T value{};
    TIFFGetFieldDefaulted(handle_, tag, &value);
    return value;
  }

private:
  static tmsize_t read(void* self, void* destination, tmsize_t size);
  static tmsize_t write(void* self, void* source, tmsize_t size);
  static toff_t seek(void* self, toff_t offset, int origin);
  static int note(TIFF* handle, void* self, const char* module, const char* format, va_list values);

  std::string_view bytes_;
  std::string written_;
  std::uint64_t position_ = 0;
  bool has_read_past_end_ = false;
  std::string message_;
  TIFF* handle_ = nullptr;
};

}  // namespace frit::formats
