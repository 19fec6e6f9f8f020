#pragma once

#include <frit/io.hpp>

namespace frit {

/// Teaches `load` and `save` the formats that need other libraries: CSV, TSV and other tables of
/// text, .npz, safetensors, PNG and TIFF. It is in `frit::formats`, and may be called many times.
void add_common_formats();

}  // namespace frit
