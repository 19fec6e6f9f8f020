#include "engine/language/library.hpp"

namespace frit::language {

void add_order(Library& /*library*/) {}

}  // namespace frit::language
