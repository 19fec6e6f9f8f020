#include "engine/language/library.hpp"

namespace frit::language {

void add_random(Library& /*library*/) {}

}  // namespace frit::language
