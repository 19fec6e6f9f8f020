#include "engine/products/tiled.hpp"

#include <algorithm>
#include <cmath>

#include <frit/views.hpp>

#include "engine/core/cell.hpp"
#include "engine/core/primitives.hpp"
#include "engine/core/shape.hpp"
#include "engine/core/tasks.hpp"
#include "engine/products/blas.hpp"
#include "ir/error.hpp"

namespace frit::engine {
namespace {

using Operands = std::span<const ir::Routine::Operand>;

/// A matrix times its own transpose is symmetric, so only half of it is computed.
enum class Form : std::uint8_t { general, symmetric };

/// How a stack of products is cut into tasks. BLAS rounds differently at a tile's edges, so this
/// depends on the shapes alone, and never on the thread count.
struct Tiling {
  std::int64_t rows;
  std::int64_t columns;
  std::int64_t tiles_per_task;

  Tiling(std::int64_t matrices, blas::Extents whole, Form form)
      : rows(whole.rows), columns(whole.columns) {
    constexpr std::int64_t register_block = 32;
    constexpr std::int64_t least_task = 1 << 19;  // multiplications: some microseconds
    constexpr double most_tile = 1LL << 33;       // a moment, since work stops only between tasks
    // Each tile packs its operands anew, so tiles grow with the product as well as multiply:
    // 2 for square matrices of 256 rows, 8 for 1024, and 32 for 4096.
    const double work = static_cast<double>(matrices) * rows * columns * whole.depth;
    const double wanted = std::max(std::floor(std::cbrt(work) / 128 + 0.5), work / most_tile);
    while (matrices * ir::divide_up(whole.rows, rows) * ir::divide_up(whole.columns, columns) <
               wanted &&
           std::max(rows, columns) > register_block) {
      std::int64_t& longer = rows >= columns ? rows : columns;
      longer = ir::divide_up(longer, 2 * register_block) * register_block;
    }
    if (form == Form::symmetric) {
      rows = columns = std::min(rows, columns);
    }
    tiles_per_task = ir::divide_up(least_task, rows * columns * whole.depth);
  }
};

/// One matrix of an operand, whose rows and columns lie along these axes of the shape.
template <class T>
blas::Matrix<const T> matrix_of(const ir::Routine::Operand& operand, const Shape& shape,
                                std::int64_t number, int row_axis, int column_axis) {
  const auto* first = reinterpret_cast<const T*>(operand.data);
  for (int axis = shape.size() - 4; axis >= 0; --axis) {
    first += number % shape[axis] * operand.strides[axis];
    number /= shape[axis];
  }
  const bool is_transposed = operand.strides[column_axis] != 1;
  return {first, operand.strides[is_transposed ? column_axis : row_axis], is_transposed};
}

/// Copies what a tile has below the matrix's diagonal to its place above it.
template <class T>
void mirror(blas::Matrix<T> matrix, std::int64_t top, std::int64_t left, blas::Extents tile) {
  constexpr std::int64_t band = 64 / sizeof(T);  // rows, so that whole cache lines are written
  for (std::int64_t first = top; first < top + tile.rows; first += band) {
    const std::int64_t last = std::min(first + band, top + tile.rows);
    for (std::int64_t column = left; column < std::min(left + tile.columns, last); ++column) {
      for (std::int64_t row = std::max(first, column + 1); row < last; ++row) {
        matrix.first[column * matrix.stride + row] = matrix.first[row * matrix.stride + column];
      }
    }
  }
}

/// The shape is that of the stack, followed by rows, columns and depth.
template <class T, Form form>
void multiply_tiles(const Shape& shape, Operands operands, std::byte* result) {
  const int row_axis = shape.size() - 3;
  const int column_axis = row_axis + 1;
  const int depth_axis = row_axis + 2;
  const blas::Extents whole{shape[row_axis], shape[column_axis], shape[depth_axis]};
  const std::int64_t matrices = shape.product() / (whole.rows * whole.columns * whole.depth);
  const Tiling tiling(matrices, whole, form);
  const std::int64_t down = ir::divide_up(whole.rows, tiling.rows);
  const std::int64_t across = ir::divide_up(whole.columns, tiling.columns);
  const blas::Matrix<T> products{reinterpret_cast<T*>(result), whole.columns};

  const auto multiply_tile = [&](std::int64_t tile) {
    const std::int64_t number = tile / (down * across);
    const std::int64_t row = tile / across % down * tiling.rows;
    const std::int64_t column = tile % across * tiling.columns;
    const blas::Extents extents{std::min(tiling.rows, whole.rows - row),
                                std::min(tiling.columns, whole.columns - column), whole.depth};
    const auto a = matrix_of<T>(operands[0], shape, number, row_axis, depth_axis).from(row, 0);
    const auto b =
        matrix_of<T>(operands[1], shape, number, depth_axis, column_axis).from(0, column);
    const blas::Matrix<T> product = products.from(number * whole.rows, 0);
    if (form == Form::symmetric && row < column) {
      return;
    }
    if (form == Form::symmetric && row == column) {
      blas::multiply_by_transpose(extents, a, product.from(row, column));
    } else {
      blas::multiply(extents, a, b, product.from(row, column));
    }
    if (form == Form::symmetric) {
      mirror(product, row, column, extents);
    }
  };
  for_each_piece(matrices * down * across, tiling.tiles_per_task,
                 [&](std::int64_t first, std::int64_t last) {
                   for (std::int64_t tile = first; tile < last; ++tile) {
                     multiply_tile(tile);
                   }
                 });
}

constexpr ir::Routine sgemm{"sgemm", multiply_tiles<float, Form::general>};
constexpr ir::Routine dgemm{"dgemm", multiply_tiles<double, Form::general>};
constexpr ir::Routine ssyrk{"ssyrk", multiply_tiles<float, Form::symmetric>};
constexpr ir::Routine dsyrk{"dsyrk", multiply_tiles<double, Form::symmetric>};

bool are_same_view(const Tensor& a, const Tensor& b) {
  return Handle::cell(a) == Handle::cell(b) && Handle::offset(a) == Handle::offset(b) &&
         a.shape() == b.shape() &&
         broadcast_strides(a, a.shape()) == broadcast_strides(b, b.shape());
}

/// `x`, copied unless BLAS can read its matrices where they are.
Tensor readable_by_blas(Tensor x) {
  if (std::max(x.shape(-2), x.shape(-1)) > blas::largest) {
    fail("the matrices of shape {} are too large for BLAS", to_string(x.shape()));
  }
  const auto is_contiguous_along = [&](int inner, int outer) {
    const std::int64_t stride = x.strides()[outer];
    return x.strides()[inner] == 1 && stride >= x.shape(inner) && stride <= blas::largest;
  };
  const int last = x.ndim() - 1;
  const bool is_readable =
      is_contiguous_along(last, last - 1) || is_contiguous_along(last - 1, last);
  return is_readable ? std::move(x) : ascontiguousarray(std::move(x));
}

}  // namespace

Tensor tiled_product(Tensor a, Tensor b) {
  const DType dtype = a.dtype();
  // Mirroring an element takes longer than computing it from a short sum.
  const bool is_symmetric =
      std::min(a.shape(-2), a.shape(-1)) >= 32 && are_same_view(a, swapaxes(b, -1, -2));
  const ir::Routine& routine =
      dtype == float32 ? (is_symmetric ? ssyrk : sgemm) : (is_symmetric ? dsyrk : dgemm);
  a = expand_dims(readable_by_blas(std::move(a)), -2);
  b = expand_dims(swapaxes(readable_by_blas(std::move(b)), -1, -2), -3);
  const Shape shape = broadcast_shapes(a.shape(), b.shape());
  std::vector<Operand> operands;
  operands.emplace_back(std::move(a));
  operands.emplace_back(std::move(b));
  return call(routine, dtype, shape, 1, std::move(operands));
}

}  // namespace frit::engine
