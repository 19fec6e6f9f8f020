#include "engine/language/library.hpp"

namespace frit::language {

void add_folds(Library& /*library*/) {}

}  // namespace frit::language
