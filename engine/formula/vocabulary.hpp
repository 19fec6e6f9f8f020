#pragma once

#include "engine/language/library.hpp"

namespace frit::formula {

/// The part of the library that a formula can reach, by a bare name, a module or a method.
const language::Library& vocabulary();

}  // namespace frit::formula
