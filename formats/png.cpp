#include <spng.h>

#include <array>
#include <cstdlib>

#include <frit/creation.hpp>
#include <frit/elementwise.hpp>

#include "formats/formats.hpp"
#include "ir/error.hpp"

namespace frit::formats {
namespace {

using Context = std::unique_ptr<spng_ctx, void (*)(spng_ctx*)>;

constexpr std::array color_of_channels{SPNG_COLOR_TYPE_GRAYSCALE, SPNG_COLOR_TYPE_GRAYSCALE_ALPHA,
                                       SPNG_COLOR_TYPE_TRUECOLOR, SPNG_COLOR_TYPE_TRUECOLOR_ALPHA};
constexpr std::size_t most_metadata_bytes = 64 << 20;

void check(int status) {
  if (status == SPNG_IO_EOF) {
    fail("the file is truncated");
  }
  if (status != 0) {
    fail("it is not a valid PNG image: {}", spng_strerror(status));
  }
}

FileContents read(const Bytes& bytes, const LoadOptions& /*options*/) {
  const Context context(spng_ctx_new(0), spng_ctx_free);
  check(spng_set_chunk_limits(context.get(), most_metadata_bytes, most_metadata_bytes));
  check(spng_set_png_buffer(context.get(), bytes.data.data(), bytes.data.size()));
  spng_ihdr header{};
  check(spng_get_ihdr(context.get(), &header));
  check_claim(byte_count(uint8, {header.height, header.width, header.bit_depth}) / 8,
              bytes.data.size(), deflate_ratio);

  spng_format format = header.bit_depth < 8 ? SPNG_FMT_G8 : SPNG_FMT_PNG;
  if (header.color_type == SPNG_COLOR_TYPE_INDEXED) {
    spng_trns transparency{};
    format = spng_get_trns(context.get(), &transparency) == 0 ? SPNG_FMT_RGBA8 : SPNG_FMT_RGB8;
  }
  std::size_t size = 0;
  check(spng_decoded_image_size(context.get(), format, &size));
  const DType dtype = header.bit_depth == 16 ? uint16 : uint8;
  const std::size_t channels = size / header.height / header.width / itemsize(dtype);
  Tensor image = empty({header.height, header.width, channels}, dtype);
  check(spng_decode_image(context.get(), image.mutable_raw_data(), size, format,
                          format == SPNG_FMT_RGBA8 ? SPNG_DECODE_TRNS : 0));
  if (channels > 1) {
    return image;
  }
  image = squeeze(std::move(image), 2);
  return header.bit_depth == 1 ? std::move(image) != 0 : std::move(image);
}

/// Each row's pixels as bits, with the first as the highest.
Tensor packed(const Tensor& mask) {
  Tensor rows = zeros({mask.shape(0), (mask.shape(1) + 7) / 8}, uint8);
  const auto bits = rows.elements<std::uint8_t, 2>();
  const auto pixels = reshape(mask, {mask.shape(0), -1}).elements<const bool, 2>();
  const Shape& shape = mask.shape();
  for (std::int64_t row = 0; row < shape[0]; ++row) {
    for (std::int64_t column = 0; column < shape[1]; ++column) {
      bits(row, column / 8) |= pixels(row, column) ? 0x80 >> column % 8 : 0;
    }
  }
  return rows;
}

void write(Sink& sink, const FileContents& contents, const SaveOptions& /*options*/) {
  const Tensor image = to_tensor(contents);
  const std::int64_t channels = image.ndim() == 3 ? image.shape(2) : 1;
  if (image.ndim() < 2 || image.ndim() > 3 || channels > 4 || image.size() == 0 ||
      std::max(image.shape(0), image.shape(1)) > INT32_MAX) {
    fail("an image has shape (height, width) or (height, width, 1 to 4), not {}",
         to_string(image.shape()));
  }
  const bool is_mask = image.dtype() == bool_ && channels == 1;
  if (!is_mask && image.dtype() != uint8 && image.dtype() != uint16) {
    fail("PNG holds uint8, uint16 or one channel of bool, not {}: scale it and use astype, or TIFF",
         name(image.dtype()));
  }
  const Tensor pixels = is_mask ? packed(image) : ascontiguousarray(image);

  const Context context(spng_ctx_new(SPNG_CTX_ENCODER), spng_ctx_free);
  spng_ihdr header{
      .width = static_cast<std::uint32_t>(image.shape(1)),
      .height = static_cast<std::uint32_t>(image.shape(0)),
      .bit_depth = static_cast<std::uint8_t>(is_mask ? 1 : 8 * itemsize(image.dtype())),
      .color_type = static_cast<std::uint8_t>(color_of_channels[channels - 1])};
  check(spng_set_option(context.get(), SPNG_ENCODE_TO_BUFFER, 1));
  check(spng_set_ihdr(context.get(), &header));
  check(spng_encode_image(context.get(), pixels.raw_data(), pixels.nbytes(), SPNG_FMT_PNG,
                          SPNG_ENCODE_FINALIZE));
  std::size_t size = 0;
  int status = 0;
  const std::unique_ptr<void, void (*)(void*)> file(
      spng_get_png_buffer(context.get(), &size, &status), std::free);
  check(status);
  sink.write({static_cast<const char*>(file.get()), size});
}

}  // namespace

FileFormat png() {
  return {"png", read, write, [](std::string_view bytes) { return bytes.starts_with("\x89PNG"); }};
}

}  // namespace frit::formats
