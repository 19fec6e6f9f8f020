#include <iconv.h>

#include <algorithm>
#include <cerrno>

#include <frit/creation.hpp>
#include <frit/dtypes.hpp>
#include <frit/elementwise.hpp>
#include <frit/file_format.hpp>

#include "engine/core/cell.hpp"
#include "engine/core/pairs.hpp"
#include "ir/error.hpp"

// Between bytes and tensors, or text.
namespace frit {
namespace {

static_assert(std::endian::native == std::endian::little);

/// It is lazy, so that a mapped file stays mapped.
Tensor with_bytes_reversed(const Tensor& words) {
  const int last = itemsize(words.dtype()) - 1;
  Tensor result = right_shift(words, 8 * last);
  for (int byte = 0; byte < last; ++byte) {
    result = std::move(result) | left_shift(right_shift(words, 8 * byte) & 255, 8 * (last - byte));
  }
  return result;
}

}  // namespace

double byte_count(DType dtype, const Shape& shape) {
  double bytes = itemsize(dtype);
  for (const std::int64_t extent : shape) {
    bytes = extent == 0 || bytes == 0 ? 0 : bytes * static_cast<double>(extent);
  }
  return bytes;
}

Tensor Bytes::tensor_at(std::uint64_t offset, DType dtype, const Shape& shape,
                        std::endian order) const {
  const std::string_view rest = data.substr(std::min<std::uint64_t>(offset, data.size()));
  if (byte_count(dtype, shape) > static_cast<double>(rest.size())) {
    fail("the file is truncated: {} with shape {} takes {} bytes, and it holds {}", name(dtype),
         to_string(shape), byte_count(dtype, shape), rest.size());
  }
  // With a first axis of 1, an elementwise result is no scalar, and so can be assigned to.
  if (shape.empty()) {
    return reshape(tensor_at(offset, dtype, {1}, order), {});
  }
  if (dtype == bool_) {  // kernels count on 0 or 1
    return tensor_at(offset, uint8, shape) != 0;
  }
  if (order == std::endian::big && is_complex(dtype)) {
    return engine::from_pairs(
        tensor_at(offset, real_dtype(dtype), engine::pairs_shape(shape), order));
  }
  if (order == std::endian::big && itemsize(dtype) > 1) {
    const DType word = *find_dtype(Kind::unsigned_integer, itemsize(dtype));
    return view(with_bytes_reversed(tensor_at(offset, word, shape)), dtype);
  }
  if (mapping && reinterpret_cast<std::uintptr_t>(rest.data()) % itemsize(real_dtype(dtype)) == 0) {
    return view({std::to_address(rest.begin()), dtype, shape, {}, true, mapping});
  }
  Tensor copy = empty(shape, dtype);
  std::copy_n(rest.begin(), copy.nbytes(), reinterpret_cast<char*>(engine::Handle::address(copy)));
  return copy;
}

void Sink::write_elements(const Tensor& x) {
  if (x.size() > 0) {
    const Tensor dense = x.is_evaluated() && x.is_contiguous() ? x : x.copy();
    write({static_cast<const char*>(dense.raw_data()), static_cast<std::size_t>(dense.nbytes())});
  }
}

std::string recode(std::string_view text, const std::string& from, const std::string& to) {
  iconv_t opened = iconv_open(to.c_str(), from.c_str());
  if (reinterpret_cast<std::intptr_t>(opened) == -1) {
    fail("there is no encoding '{}'", from);
  }
  const std::unique_ptr<void, int (*)(iconv_t)> converter(opened, iconv_close);
  std::string result(text.size(), '\0');
  char* next = const_cast<char*>(text.data());
  std::size_t done = 0;
  for (std::size_t left = text.size(); left > 0;) {
    char* end = result.data() + done;
    std::size_t room = result.size() - done;
    const bool has_stopped = iconv(opened, &next, &left, &end, &room) == std::size_t(-1);
    done = end - result.data();
    if (has_stopped && errno != E2BIG) {
      fail("line {} is not valid {}", 1 + std::count(result.data(), end, '\n'), from);
    }
    result.resize(has_stopped ? 2 * result.size() + 8 : done);
  }
  return result;
}

}  // namespace frit
