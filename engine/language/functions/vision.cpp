#include "engine/language/library.hpp"

namespace frit::language {

void add_vision(Library& /*library*/) {}

}  // namespace frit::language
