#include "engine/language/library.hpp"

namespace frit::language {

void add_quantized(Library& /*library*/) {}

}  // namespace frit::language
