#pragma once

#include <frit/tensor.hpp>

// What only complex numbers need. Arithmetic and the elementwise functions take them as they are.

namespace frit {

/// `real + imaginary * 1j`, exact even for infinities and NaN. The parts are broadcast together.
/// The result is complex64 if float32 holds both, and otherwise complex128.
Tensor make_complex(Operand real, Operand imaginary);

/// A view of the real parts, which can be written to. A real tensor is its own real part.
Tensor real(Tensor z);
/// A view of the imaginary parts, which can be written to. Those of a real tensor are read-only.
Tensor imag(Tensor z);

Tensor conj(Tensor z);
/// The angle from the positive real axis, in [-pi, pi] or in degrees.
Tensor angle(Tensor z, bool in_degrees = false);

}  // namespace frit
