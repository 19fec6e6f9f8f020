#pragma once

#include <bit>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include <frit/io.hpp>

// What it takes to add a format to `load` and `save`. A format sees bytes and no files. Its errors
// name only the cause, and `load` and `save` add the path.
namespace frit {

struct Bytes {
  std::string_view data;
  /// Set if they are a mapped file, which tensors may then lie over instead of copying it.
  std::shared_ptr<const void> mapping;

  /// The array whose elements start at `offset`, in C order. It must end within the bytes.
  Tensor tensor_at(std::uint64_t offset, DType dtype, const Shape& shape,
                   std::endian order = std::endian::little) const;
};

class Sink {
public:
  Sink() = default;
  Sink(const Sink&) = delete;
  Sink& operator=(const Sink&) = delete;
  virtual ~Sink() = default;

  virtual void write(std::string_view bytes) = 0;
  /// Computes and writes the elements, in C order.
  virtual void write_elements(const Tensor& x);
};

struct StringSink final : Sink {
  void write(std::string_view more) override { bytes += more; }

  std::string bytes;
};

struct FileFormat {
  std::string extension;  ///< in lower case, without its dot
  FileContents (*read)(const Bytes&, const LoadOptions&);
  void (*write)(Sink&, const FileContents&, const SaveOptions&);
  /// Whether bytes that come without a known extension are in this format. It may be null.
  bool (*recognizes)(std::string_view bytes) = nullptr;
  bool is_text = false;  ///< whether it may be written to a terminal
};

/// It takes the place of any format with the same extension.
void add_format(FileFormat format);

/// `load_contents` and `save` without a file. `options.format` stands for the extension.
FileContents decode(const Bytes& bytes, const LoadOptions& options = {});
void encode(Sink& sink, const FileContents& contents, const SaveOptions& options);

/// Saves bytes that are already encoded, as safely as `save` does.
void save_bytes(const std::string& path, std::string_view bytes);

/// The bytes that an array takes. It is a float so that no shape can make it wrap, and is exact for
/// any size that a file can have.
double byte_count(DType dtype, const Shape& shape);

/// The text in another of iconv's encodings.
std::string recode(std::string_view text, const std::string& from, const std::string& to);

}  // namespace frit
