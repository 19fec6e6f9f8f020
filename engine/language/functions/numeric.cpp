#include "engine/language/library.hpp"

namespace frit::language {

void add_numeric(Library& /*library*/) {}

}  // namespace frit::language
