#pragma once

#include <frit/complex.hpp>

// The IR knows nothing of complex numbers. A complex tensor is a view, counted in complex elements,
// of a cell of real ones. A function supports it in one of three ways:
//
//   moving or adding elements   from_pairs(f(as_pairs(z))), with axes counted from the front
//   by parts                    make_complex(f(real(z)), f(imag(z)))
//   by composition              elementwise functions, casts, copies, views and `assign` take it
//
// A function that does nothing about it fails through `refuse_complex`, when it makes an edge or a
// Scalar of it or asks `with_dtype` for a real dtype.

namespace frit::engine {

/// The shape with a last axis of extent 2.
Shape pairs_shape(Shape shape);

/// A view of a complex tensor as a real one, with the two parts along a new last axis.
Tensor as_pairs(Tensor z);

/// Whether the pairs lie in their cell as complex numbers do.
bool lies_as_complex(const Tensor& pairs);
/// The reverse of `as_pairs`, for float32 or float64: a view if it can be, or else a lazy copy.
Tensor from_pairs(Tensor pairs);

/// Joins parts that are both float32 or both float64, and that broadcast together. The compiler
/// sees through the join, so a chain of complex functions is one kernel.
Tensor from_parts(Tensor real, Tensor imaginary);

}  // namespace frit::engine
