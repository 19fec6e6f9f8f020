#include "engine/language/library.hpp"

namespace frit::language {

void add_indexing(Library& /*library*/) {}

}  // namespace frit::language
