#include "engine/language/library.hpp"

namespace frit::language {

void add_complex(Library& /*library*/) {}

}  // namespace frit::language
