#include <frit/formats.hpp>

namespace frit {

void add_common_formats() {}

}  // namespace frit
