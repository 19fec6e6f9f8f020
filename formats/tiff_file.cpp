#include "formats/tiff_file.hpp"

#include <algorithm>
#include <array>
#include <cstdio>
#include <memory>

#include "ir/error.hpp"

namespace frit::formats {
namespace {

constexpr tmsize_t largest_allocation = tmsize_t{1} << 30;

}  // namespace

TiffFile::TiffFile(std::string_view bytes, const char* mode) : bytes_(bytes) {
  const std::unique_ptr<TIFFOpenOptions, void (*)(TIFFOpenOptions*)> options(TIFFOpenOptionsAlloc(),
                                                                             TIFFOpenOptionsFree);
  TIFFOpenOptionsSetMaxSingleMemAlloc(options.get(), largest_allocation + std::ssize(bytes));
  TIFFOpenOptionsSetErrorHandlerExtR(options.get(), note, this);
  TIFFOpenOptionsSetWarningHandlerExtR(
      options.get(), [](TIFF*, void*, const char*, const char*, va_list) { return 1; }, nullptr);
  handle_ = TIFFClientOpenExt(
      "image", mode, this, read, write, seek, [](void*) { return 0; },
      [](void* self) -> toff_t { return static_cast<TiffFile*>(self)->bytes_.size(); }, nullptr,
      nullptr, options.get());
  check(handle_ != nullptr);
}

void TiffFile::check(bool succeeded) const {
  if (!succeeded) {
    fail("it is not a valid TIFF image{}{}", message_.empty() ? "" : ": ", message_);
  }
}

tmsize_t TiffFile::read(void* self, void* destination, tmsize_t size) {
  auto& file = *static_cast<TiffFile*>(self);
  const std::size_t count = file.bytes_.copy(static_cast<char*>(destination), size,
                                             std::min(file.position_, file.bytes_.size()));
  file.position_ += count;
  file.has_read_past_end_ = file.has_read_past_end_ || static_cast<tmsize_t>(count) < size;
  return static_cast<tmsize_t>(count);
}

tmsize_t TiffFile::write(void* self, void* source, tmsize_t size) try {
  auto& file = *static_cast<TiffFile*>(self);
  file.written_.resize(std::max(file.written_.size(), file.position_ + size));
  std::copy_n(static_cast<const char*>(source), size, file.written_.data() + file.position_);
  file.bytes_ = file.written_;
  file.position_ += size;
  return size;
} catch (const std::bad_alloc&) {
  return -1;
}

toff_t TiffFile::seek(void* self, toff_t offset, int origin) {
  auto& file = *static_cast<TiffFile*>(self);
  offset += origin == SEEK_CUR ? file.position_ : origin == SEEK_END ? file.bytes_.size() : 0;
  return file.position_ = offset;
}

int TiffFile::note(TIFF* /*handle*/, void* self, const char* /*module*/, const char* format,
                   va_list values) {
  if (auto& file = *static_cast<TiffFile*>(self); file.message_.empty()) {
    std::array<char, 256> text{};
    std::vsnprintf(text.data(), text.size(), format, values);
    file.message_ = text.data();
  }
  return 1;
}

}  // namespace frit::formats
