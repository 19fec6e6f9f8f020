#pragma once

// Not part of <frit/frit.hpp>, since it needs DLPack 0.6 or later.

#include <dlpack/dlpack.h>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <utility>

#include <frit/creation.hpp>

namespace frit {

constexpr DLDataType dlpack_type(DType dtype) {
  constexpr int bool_code = 6;  // kDLBool, which headers before 0.8 lack
  const int code = dtype == bool_       ? bool_code
                   : dtype == bfloat16  ? int{kDLBfloat}
                   : is_complex(dtype)  ? int{kDLComplex}
                   : is_float(dtype)    ? int{kDLFloat}
                   : is_unsigned(dtype) ? int{kDLUInt}
                                        : int{kDLInt};
  return {static_cast<std::uint8_t>(code), static_cast<std::uint8_t>(8 * itemsize(dtype)), 1};
}

inline DType dtype_from_dlpack(DLDataType type) {
  for (const DTypeInfo& row : dtype_table) {
    const DLDataType known = dlpack_type(row.dtype);
    if (known.code == type.code && known.bits == type.bits && known.lanes == type.lanes) {
      return row.dtype;
    }
  }
  throw Error("DLPack: frit has no dtype of code " + std::to_string(type.code) + ", " +
              std::to_string(type.bits) + " bits and " + std::to_string(type.lanes) + " lanes");
}

/// What `view` needs to borrow the memory. It is read-only until you set `writable`.
inline Borrowed borrowed_from_dlpack(const DLTensor& tensor) {
  if (tensor.device.device_type != kDLCPU) {
    throw Error("DLPack: the tensor is on a device of type " +
                std::to_string(tensor.device.device_type) + ", and not in the CPU's memory");
  }
  if (tensor.ndim < 0 || tensor.ndim > max_rank) {
    throw Error("DLPack: a tensor cannot have " + std::to_string(tensor.ndim) + " axes");
  }
  const auto dims = [&](const std::int64_t* first) { return Dims(std::span(first, tensor.ndim)); };
  Borrowed memory;
  if (tensor.data != nullptr) {
    memory.first = static_cast<const std::byte*>(tensor.data) + tensor.byte_offset;
  }
  memory.dtype = dtype_from_dlpack(tensor.dtype);
  memory.shape = dims(tensor.shape);
  if (tensor.strides != nullptr) {
    memory.strides = dims(tensor.strides);
  }
  return memory;
}

/// Takes the tensor over, even if it throws, and calls its deleter once the memory is out of use.
inline Tensor from_dlpack(DLManagedTensor* managed) {
  if (managed == nullptr) {
    throw Error("DLPack: the pointer is null");
  }
  std::shared_ptr<DLManagedTensor> owner(managed, [](DLManagedTensor* finished) {
    if (finished->deleter != nullptr) {
      finished->deleter(finished);
    }
  });
  Borrowed memory = borrowed_from_dlpack(managed->dl_tensor);
  memory.writable = true;
  memory.owner = std::move(owner);
  return view(std::move(memory));
}

/// Evaluates the tensor, and shares its memory until the receiver calls the deleter. The receiver
/// may write, so a read-only array is refused, and an immutable scalar is copied.
inline DLManagedTensor* to_dlpack(const Tensor& x) {
  if (!x.is_writable() && !x.is_scalar()) {
    throw Error(
        "DLPack: a read-only tensor cannot be shared, as it might be written; share a copy");
  }
  struct Shared {
    Tensor tensor;
    Dims shape = tensor.shape();
    Dims strides = tensor.strides();
    DLManagedTensor managed{};
  };
  auto shared = std::make_unique<Shared>(Shared{x.is_scalar() ? x.copy() : x});
  DLTensor& tensor = shared->managed.dl_tensor;
  tensor.data = shared->tensor.mutable_raw_data();
  tensor.device = {kDLCPU, 0};
  tensor.ndim = x.ndim();
  tensor.dtype = dlpack_type(x.dtype());
  tensor.shape = shared->shape.begin();
  tensor.strides = shared->strides.begin();
  shared->managed.manager_ctx = shared.get();
  shared->managed.deleter = [](DLManagedTensor* finished) {
    delete static_cast<Shared*>(finished->manager_ctx);
  };
  return &shared.release()->managed;
}

}  // namespace frit
