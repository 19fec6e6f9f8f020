#include "engine/language/library.hpp"

namespace frit::language {

void add_products(Library& /*library*/) {}

}  // namespace frit::language
