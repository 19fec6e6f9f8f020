#include "engine/language/library.hpp"

namespace frit::language {

void add_statistics(Library& /*library*/) {}

}  // namespace frit::language
