#pragma once

#include <cstddef>
#include <cstdint>

/// libFuzzer's entry point for every reader of files. It returns 0, and throws nothing.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size);
