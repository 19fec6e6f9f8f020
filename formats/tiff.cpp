#include <algorithm>
#include <array>
#include <cstring>

#include <frit/creation.hpp>
#include <frit/elementwise.hpp>
#include <frit/indexing.hpp>
#include <frit/joining.hpp>

#include "formats/formats.hpp"
#include "formats/tiff_file.hpp"
#include "ir/error.hpp"

namespace frit::formats {
namespace {

// About that of Zstandard on a blank image, which shrinks it most.
constexpr double compressed_ratio = 32768;
constexpr std::int64_t strip_bytes = 256 << 10;
// From here on, a file's offsets may need more than 32 bits.
constexpr std::int64_t least_big_tiff_bytes = std::int64_t{2} << 30;

/// By `Kind`.
constexpr std::array<std::uint16_t, 5> sample_formats{
    0, SAMPLEFORMAT_UINT, SAMPLEFORMAT_INT, SAMPLEFORMAT_IEEEFP, SAMPLEFORMAT_COMPLEXIEEEFP};

/// One image of a file. It is stored in blocks, which are tiles or strips, and each holds one
/// channel or all.
class Page {
public:
  explicit Page(const TiffFile& file) : file_(file) {
    if (compression_ == COMPRESSION_JPEG && photometric_ == PHOTOMETRIC_YCBCR) {
      TIFFSetField(file.handle(), TIFFTAG_JPEGCOLORMODE, JPEGCOLORMODE_RGB);
    }
    file.check(height_ > 0 && width_ > 0 && channels_ > 0 && block_height_ > 0 && block_width_ > 0);
  }

  /// The least length of a file that could hold it.
  double least_file_bytes() const {
    const Shape covered{std::max(height_, block_height_), std::max(width_, block_width_), channels_,
                        bits_};
    return byte_count(uint8, covered) / 8 /
           (compression_ == COMPRESSION_NONE ? 1 : compressed_ratio);
  }

  Tensor read() const {
    const std::int64_t planes = channels_ / block_channels_;
    Tensor image = empty({planes, height_, width_, block_channels_}, dtype());
    auto* next = static_cast<std::uint8_t*>(image.mutable_raw_data());
    for (std::int64_t plane = 0; plane < planes; ++plane) {
      read_plane(plane, next + plane * (image.nbytes() / planes));
    }
    image = channels_ == 1 ? std::move(image)(0, ellipsis, 0)
            : planes == 1  ? std::move(image)(0)
                           : moveaxis(std::move(image)(ellipsis, 0), 0, 2);
    if (photometric_ == PHOTOMETRIC_PALETTE && channels_ == 1 && bits_ <= 16) {
      return take(palette(), std::move(image), 0);
    }
    return bits_ != 1 ? image : image == (photometric_ == PHOTOMETRIC_MINISWHITE ? 0 : 1);
  }

private:
  DType dtype() const {
    const auto format = file_.field<std::uint16_t>(TIFFTAG_SAMPLEFORMAT);
    const auto kind =
        static_cast<Kind>(std::find(sample_formats.begin() + 1, sample_formats.end(), format) -
                          sample_formats.begin());
    const std::optional<DType> found = find_dtype(kind, std::max(bits_ / 8, 1));
    if (!found || !std::has_single_bit(bits_) || (bits_ < 8 && found != uint8)) {
      fail("frit has no dtype for its samples of {} bits, in TIFF's format {}", bits_, format);
    }
    return *found;
  }

  Tensor palette() const {
    std::array<std::uint16_t*, 3> levels{};
    file_.check(
        TIFFGetField(file_.handle(), TIFFTAG_COLORMAP, &levels[0], &levels[1], &levels[2]) == 1);
    Tensor colors = empty({1 << bits_, 3}, uint8);
    for (auto* next = colors.data<std::uint8_t>();
         const int place : std::views::iota(0, 3 << bits_)) {
      next[place] = levels[place % 3][place / 3] >> 8;
    }
    return colors;
  }

  void read_plane(std::int64_t plane, std::uint8_t* pixels) const {
    TIFF* handle = file_.handle();
    const std::int64_t pixel_bytes = block_channels_ * itemsize(dtype());
    const std::int64_t row_bytes = (block_width_ * block_channels_ * bits_ + 7) / 8;
    if ((is_tiled_ ? TIFFTileSize(handle) : TIFFStripSize(handle)) != block_height_ * row_bytes) {
      fail("its channels are subsampled, which frit does not read");
    }
    const auto block = std::make_unique_for_overwrite<std::uint8_t[]>(block_height_ * row_bytes);
    for (std::int64_t top = 0; top < height_; top += block_height_) {
      for (std::int64_t left = 0; left < width_; left += block_width_) {
        const std::int64_t rows = std::min(block_height_, height_ - top);
        // A decoder may leave part of a damaged block as it was.
        std::fill_n(block.get(), rows * row_bytes, 0);
        const tmsize_t size =
            is_tiled_ ? TIFFReadTile(handle, block.get(), left, top, 0, plane)
                      : TIFFReadEncodedStrip(handle, TIFFComputeStrip(handle, top, plane),
                                             block.get(), -1);
        file_.check(size >= rows * row_bytes);
        for (std::int64_t row = 0; row < rows; ++row) {
          unpack(block.get() + row * row_bytes,
                 pixels + ((top + row) * width_ + left) * pixel_bytes,
                 std::min(block_width_, width_ - left) * pixel_bytes);
        }
      }
    }
  }

  void unpack(const std::uint8_t* samples, std::uint8_t* bytes, std::int64_t count) const {
    if (bits_ >= 8) {
      std::memcpy(bytes, samples, count);
      return;
    }
    for (std::int64_t next = 0; next < count; ++next) {
      const std::int64_t bit = next * bits_;
      bytes[next] = samples[bit / 8] >> (8 - bits_ - bit % 8) & ((1 << bits_) - 1);
    }
  }

  const TiffFile& file_;
  const std::int64_t height_ = file_.field<std::uint32_t>(TIFFTAG_IMAGELENGTH);
  const std::int64_t width_ = file_.field<std::uint32_t>(TIFFTAG_IMAGEWIDTH);
  const std::int64_t channels_ = file_.field<std::uint16_t>(TIFFTAG_SAMPLESPERPIXEL);
  const std::uint16_t bits_ = file_.field<std::uint16_t>(TIFFTAG_BITSPERSAMPLE);
  const std::uint16_t compression_ = file_.field<std::uint16_t>(TIFFTAG_COMPRESSION);
  const std::uint16_t photometric_ = file_.field<std::uint16_t>(TIFFTAG_PHOTOMETRIC);
  const bool is_tiled_ = TIFFIsTiled(file_.handle()) != 0;
  const std::int64_t block_height_ =
      is_tiled_ ? file_.field<std::uint32_t>(TIFFTAG_TILELENGTH)
                : std::min<std::int64_t>(height_, file_.field<std::uint32_t>(TIFFTAG_ROWSPERSTRIP));
  const std::int64_t block_width_ =
      is_tiled_ ? file_.field<std::uint32_t>(TIFFTAG_TILEWIDTH) : width_;
  const std::int64_t block_channels_ =
      file_.field<std::uint16_t>(TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE ? 1 : channels_;
};

FileContents read(const Bytes& bytes, const LoadOptions& /*options*/) {
  const TiffFile file(bytes.data, "r");
  std::vector<Tensor> pages;
  double needed = 0;
  for (bool has_more = true; has_more;) {
    const bool is_thumbnail =
        (file.field<std::uint32_t>(TIFFTAG_SUBFILETYPE) & FILETYPE_REDUCEDIMAGE) != 0;
    if (!is_thumbnail || pages.empty()) {
      const Page page(file);
      needed += page.least_file_bytes();
      if (needed > static_cast<double>(bytes.data.size())) {
        fail("the file is truncated or malformed: it claims more pixels than it can hold");
      }
      pages.push_back(page.read());
      if (pages.back().shape() != pages[0].shape()) {
        fail("page 1 has shape {}, and page {} has {}", to_string(pages[0].shape()), pages.size(),
             to_string(pages.back().shape()));
      }
    }
    has_more = TIFFLastDirectory(file.handle()) == 0;
    file.check(!has_more || TIFFReadDirectory(file.handle()) == 1);
  }
  if (file.has_read_past_end()) {
    fail("the file is truncated");
  }
  return pages.size() == 1 ? pages[0] : stack(std::move(pages));
}

/// `page` is (height, width, channels), in memory of its own: a codec may change it.
void write_page(const TiffFile& file, const Tensor& page, bool compress) {
  const auto set = [&](std::uint32_t tag, std::int64_t value) {
    file.check(std::in_range<std::uint32_t>(value) &&
               TIFFSetField(file.handle(), tag, static_cast<std::uint32_t>(value)) == 1);
  };
  const std::int64_t height = page.shape(0);
  const std::int64_t channels = page.shape(2);
  const std::int64_t row_bytes = page.nbytes() / height;
  const std::int64_t strip_rows = std::clamp<std::int64_t>(strip_bytes / row_bytes, 1, height);
  set(TIFFTAG_IMAGELENGTH, height);
  set(TIFFTAG_IMAGEWIDTH, page.shape(1));
  set(TIFFTAG_SAMPLESPERPIXEL, channels);
  set(TIFFTAG_BITSPERSAMPLE, std::int64_t{8} * itemsize(page.dtype()));
  set(TIFFTAG_SAMPLEFORMAT, sample_formats[static_cast<int>(kind(page.dtype()))]);
  set(TIFFTAG_PHOTOMETRIC, channels >= 3 ? PHOTOMETRIC_RGB : PHOTOMETRIC_MINISBLACK);
  set(TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG);
  set(TIFFTAG_COMPRESSION, compress ? COMPRESSION_ADOBE_DEFLATE : COMPRESSION_NONE);
  set(TIFFTAG_ROWSPERSTRIP, strip_rows);
  if (const std::uint16_t alpha = EXTRASAMPLE_UNASSALPHA; channels % 2 == 0) {
    file.check(TIFFSetField(file.handle(), TIFFTAG_EXTRASAMPLES, 1, &alpha) == 1);
  }
  auto* pixels = static_cast<char*>(page.mutable_raw_data());
  for (std::int64_t top = 0; top < height; top += strip_rows) {
    file.check(TIFFWriteEncodedStrip(file.handle(), top / strip_rows, pixels + top * row_bytes,
                                     std::min(strip_rows, height - top) * row_bytes) >= 0);
  }
  file.check(TIFFWriteDirectory(file.handle()) == 1);
}

void write(Sink& sink, const FileContents& contents, const SaveOptions& options) {
  Tensor pages = to_tensor(contents);
  const bool has_channels = pages.ndim() > 2 && pages.shape(-1) <= 4;
  if (pages.ndim() < 2 || pages.ndim() > (has_channels ? 4 : 3) || pages.size() == 0) {
    fail("an image has shape ([pages,] height, width[, 1 to 4]), not {}", to_string(pages.shape()));
  }
  pages = has_channels ? pages : expand_dims(pages, -1);
  pages = pages.ndim() == 4 ? pages : expand_dims(pages, 0);
  if (pages.dtype() == bool_ || pages.dtype() == bfloat16) {
    pages = astype(pages, pages.dtype() == bool_ ? uint8 : float32);
  }
  const TiffFile file({}, pages.nbytes() >= least_big_tiff_bytes ? "w8" : "w");
  for (std::int64_t page = 0; page < pages.shape(0); ++page) {
    write_page(file, pages(page).copy(), options.compress);
  }
  sink.write(file.bytes());
}

bool is_tiff(std::string_view bytes) {
  using namespace std::string_view_literals;
  return std::ranges::count(std::array{"II*\0"sv, "MM\0*"sv, "II+\0"sv, "MM\0+"sv},
                            bytes.substr(0, 4)) > 0;
}

}  // namespace

FileFormat tiff() {
  return {"tiff", read, write, is_tiff};
}

}  // namespace frit::formats
