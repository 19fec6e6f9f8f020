#include <frit/file_format.hpp>
#include <frit/formats.hpp>

#include "fuzz/files.hpp"
#include "support.hpp"

// Files that other programs write and read are in files/.
namespace frit {
namespace {

using namespace testing;

std::string encoded(const FileContents& contents, const std::string& format) {
  add_common_formats();
  StringSink sink;
  encode(sink, contents, {.format = format});
  return sink.bytes;
}

Table prices() {
  return {{"city", TextColumn(std::vector<std::string>{"Oslo", "Bergen", "Oslo"})},
          {"price", array({1.5, 2.0, 4.0})}};
}

TEST_CASE("a text column's comparison fuses with what reads it") {
  const std::string text = encoded(prices(), "csv");
  CHECK(text == "city,price\nOslo,1.5\nBergen,2.0\nOslo,4.0\n");
  const auto table = std::get<Table>(decode({text}));
  const Tensor total = sum(where(table.text("city") == "Oslo", table["price"], 0));
  CHECK(count([&] { CHECK(total.item<double>() == 5.5); }).kernels == 1);
  CHECK(table.rows(table.text("city") != "Oslo").text("city")[0] == "Bergen");
  CHECK_ERROR(table["city"], "line 2 has 'Oslo'");
}

TEST_CASE("a binary file cut short anywhere is refused") {
  for (const char* format : {"npy", "npz", "safetensors", "tiff", "png"}) {
    const std::string whole = encoded(uniform({4, 5}, uint8, 0, 255), format);
    // After a PNG's pixels come only checksums and its end.
    const std::size_t spare = format == std::string_view("png") ? 20 : 0;
    for (std::size_t length = 0; length < whole.size() - spare; ++length) {
      CAPTURE(std::string(format));
      CAPTURE(length);
      CHECK_THROWS_AS(decode({whole.substr(0, length)}, {.format = format}), Error);
    }
  }
}

TEST_CASE("a damaged file is read or refused") {
  std::mt19937 generator(1);
  const Tensor image = uniform({4, 5}, uint8, 0, 255);
  for (const std::string& whole :
       {encoded(image, "npy"), encoded(prices(), "npz"), encoded(image, "safetensors"),
        encoded(image, "png"), encoded(image, "tiff"), encoded(prices(), "csv")}) {
    for (int trial = 0; trial < 300; ++trial) {
      std::vector<std::uint8_t> bytes(whole.begin(), whole.end());
      bytes[generator() % bytes.size()] = generator();
      bytes[generator() % bytes.size()] = bytes[generator() % bytes.size()];
      CHECK_NOTHROW(LLVMFuzzerTestOneInput(bytes.data(), bytes.size()));
    }
  }
}

}  // namespace
}  // namespace frit
