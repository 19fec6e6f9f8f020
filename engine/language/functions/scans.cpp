#include "engine/language/library.hpp"

namespace frit::language {

void add_scans(Library& /*library*/) {}

}  // namespace frit::language
