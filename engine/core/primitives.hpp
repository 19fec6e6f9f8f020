#pragma once

#include <optional>
#include <vector>

#include <frit/tensor.hpp>

#include "ir/reducer.hpp"
#include "ir/routine.hpp"

// The IR's primitives beyond map and reduce, on tensors. All but `scatter` are lazy. Callers have
// checked axes and shapes, and promoted dtypes; `scan` and `call` refuse complex ones. Empty
// tensors are allowed.

namespace frit::engine {

/// The pieces end to end along the axis. They share a dtype, and their other extents.
Tensor join(std::vector<Tensor> pieces, int axis);

/// What becomes of an index.
enum class Bounds : std::uint8_t {
  checked,  ///< a negative one counts from the end, and one out of range is an error at evaluation
  trusted,  ///< it is known to lie in [0, extent)
};

/// `x[indices[0], indices[1], ...]`: the indices, of any integer dtypes, are broadcast together and
/// stand for the leading axes of `x`. The result has their shape, and then the other axes of `x`.
Tensor gather(Tensor x, std::vector<Tensor> indices, Bounds bounds = Bounds::checked);

/// `x[indices...] = values` at once and in C order, or with `combine`, as `ufunc.at` does it. The
/// values have the dtype of `x` and broadcast to the shape that `gather` would give. It is right
/// under any overlap, and changes nothing if an index is out of range. `combine` computes in the
/// dtype of `x`, which is then not a 16-bit float.
void scatter(const Tensor& x, std::vector<Tensor> indices, Tensor values,
             std::optional<Op> combine = {}, Bounds bounds = Bounds::checked);

/// At each place along the axis, the reduction of the elements up to and including it. The operands
/// share a shape, and have the dtypes that the reducer's map takes.
Tensor scan(const ir::SharedReducer& reducer, std::vector<Tensor> operands, int axis);

/// Has a routine compute a result. Tensors among the operands broadcast to `shape` and are put in
/// memory first; numbers keep their own dtypes. The result lacks the last `reduced_axes` of
/// `shape`, which must not be empty.
Tensor call(const ir::Routine& routine, DType dtype, const Shape& shape, int reduced_axes,
            std::vector<Operand> operands);

}  // namespace frit::engine
