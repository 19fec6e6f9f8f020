#include "engine/language/library.hpp"

namespace frit::language {

void add_joining(Library& /*library*/) {}

}  // namespace frit::language
