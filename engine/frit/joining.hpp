#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include <frit/tensor.hpp>
#include <frit/views.hpp>

// Joining, splitting, padding, windows and matrices of a set pattern. A function that does not say
// it gives a view gives a lazy array of its own.

namespace frit {

/// The tensors end to end along an existing axis; with `_` for the axis, flattened first.
Tensor concatenate(std::vector<Tensor> tensors, std::optional<int> axis = 0);
inline Tensor concat(std::vector<Tensor> tensors, std::optional<int> axis = 0) {
  return concatenate(std::move(tensors), axis);
}
Tensor append(Tensor x, Tensor values, std::optional<int> axis = {});
/// Tensors of one shape, along a new axis.
Tensor stack(std::vector<Tensor> tensors, int axis = 0);
Tensor hstack(std::vector<Tensor> tensors);
Tensor vstack(std::vector<Tensor> tensors);
Tensor dstack(std::vector<Tensor> tensors);
Tensor column_stack(std::vector<Tensor> tensors);

/// A view for each position along the axis.
std::vector<Tensor> unstack(const Tensor& x, int axis = 0);
/// Views of equal length.
std::vector<Tensor> split(const Tensor& x, std::int64_t sections, int axis = 0);
/// Views whose lengths differ by at most one.
std::vector<Tensor> array_split(const Tensor& x, std::int64_t sections, int axis = 0);
/// The views between these positions: NumPy's `split` with a list.
std::vector<Tensor> split_at(const Tensor& x, const std::vector<std::int64_t>& cuts, int axis = 0);

// Views.
Tensor atleast_1d(Tensor x);
Tensor atleast_2d(Tensor x);
Tensor atleast_3d(Tensor x);
Tensor fliplr(Tensor x);
Tensor flipud(Tensor x);
/// Quarter turns from the first of two axes towards the second.
Tensor rot90(Tensor x, std::int64_t turns = 1, const Dims& axes = {0, 1});
/// Read-only views of one shape.
std::vector<Tensor> broadcast_arrays(std::vector<Tensor> tensors);

/// Whole copies of `x`, so many along each of the last axes.
Tensor tile(Tensor x, const Dims& counts);
/// Each element several times over; without an axis, of the flattened tensor.
Tensor repeat(Tensor x, std::int64_t count, std::optional<int> axis = {});
/// The same with a count for each element. The counts are read at once.
Tensor repeat(Tensor x, const Tensor& counts, std::optional<int> axis = {});

/// What `pad` puts after `1 2 3`.
enum class PadMode : std::uint8_t {
  constant,   ///< the fill
  edge,       ///< 3 3
  reflect,    ///< 2 1
  symmetric,  ///< 3 2
  wrap,       ///< 1 2
  minimum,    ///< 1 1
  maximum,    ///< 3 3
  mean,       ///< 2 2
};

struct Margin {
  std::int64_t before = 0;
  std::int64_t after = 0;
};

/// One margin for each axis, or one for all. A margin may be wider than the tensor. `fill` is a
/// number, or broadcasts to a value for each axis and side.
Tensor pad(Tensor x, const std::vector<Margin>& margins, PadMode mode = PadMode::constant,
           const Operand& fill = 0);
Tensor pad(Tensor x, std::int64_t width, PadMode mode = PadMode::constant, const Operand& fill = 0);

/// The elements moved along, those that leave one end entering at the other. Without axes, they
/// move through the flattened tensor.
Tensor roll(Tensor x, const Dims& shifts, const Axes& axes = {});

/// A read-only view of every window: the axes of `x`, shortened, and then those of the window.
Tensor sliding_window_view(Tensor x, const Shape& window, const Axes& axes = {});

/// Which overlaps of two vectors give a result.
enum class Overlap : std::uint8_t {
  full,   ///< all
  same,   ///< the middle ones, as many as the longer vector has elements
  valid,  ///< those in which the shorter vector lies wholly within the longer
};

Tensor convolve(Tensor a, Tensor v, Overlap mode = Overlap::full);
Tensor correlate(Tensor a, Tensor v, Overlap mode = Overlap::valid);

/// Differences of neighbours, taken `order` times, after joining `before` and `after` to the ends.
Tensor diff(Tensor x, int order = 1, int axis = -1, std::optional<Operand> before = {},
            std::optional<Operand> after = {});
/// The derivative along one axis by central differences. `spacing` is the step or the coordinates.
Tensor gradient(Tensor f, int axis = 0, Operand spacing = 1.0, int edge_order = 1);

// A diagonal's `offset` counts upwards from the main one.
Tensor eye(std::int64_t rows, std::optional<std::int64_t> columns = {}, std::int64_t offset = 0,
           DType dtype = float64);
Tensor identity(std::int64_t size, DType dtype = float64);
/// Ones at and below the diagonal.
Tensor tri(std::int64_t rows, std::optional<std::int64_t> columns = {}, std::int64_t offset = 0,
           DType dtype = float64);
Tensor tril(Tensor x, std::int64_t offset = 0);
Tensor triu(Tensor x, std::int64_t offset = 0);
/// A read-only view, in which the diagonal is the last axis.
Tensor diagonal(Tensor x, std::int64_t offset = 0, int first_axis = 0, int second_axis = 1);
/// The matrix with a vector on its diagonal, or the diagonal of a matrix.
Tensor diag(Tensor x, std::int64_t offset = 0);
Tensor trace(Tensor x, std::int64_t offset = 0, int first_axis = 0, int second_axis = 1,
             std::optional<DType> dtype = {});

struct GridOptions {
  bool matrix_order = false;  ///< NumPy's `indexing="ij"`: the first vector runs down the rows
  bool sparse = false;        ///< leave the axes that would only repeat with extent 1
};

std::vector<Tensor> meshgrid(std::vector<Tensor> vectors, const GridOptions& options = {});
/// Element `(axis, i, j, ...)` is the coordinate of `(i, j, ...)` along `axis`.
Tensor indices(const Shape& shape, DType dtype = int64);

/// The cross products of the vectors of three that lie along the axis.
Tensor cross(Tensor a, Tensor b, int axis = -1);

}  // namespace frit
