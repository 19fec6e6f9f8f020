#pragma once

#include <span>

#include <frit/op.hpp>
#include <frit/tensor.hpp>

namespace frit::engine {

/// `apply` for operands that broadcast together and whose common dtype is this complex one.
Tensor apply_complex(Op op, std::span<Operand> operands, DType dtype);

/// `astype` from or to a complex dtype.
Tensor cast_complex(Tensor x, DType dtype);

/// Unlike `conj`, it keeps a real tensor's dtype and memory.
Tensor conjugated(Tensor x);

}  // namespace frit::engine
