#include "engine/products/shared_library.hpp"

#include <dlfcn.h>

#include "ir/error.hpp"

namespace frit::engine {

SharedLibrary::SharedLibrary(const char* file, const char* package)
    : handle_(dlmopen(LM_ID_NEWLM, file, RTLD_LAZY)) {
  if (handle_ == nullptr) {
    fail("cannot load a library, which Debian's package {} provides: {}", package, dlerror());
  }
}

void* SharedLibrary::address_of(const char* symbol) const {
  void* address = dlsym(handle_, symbol);
  if (address == nullptr) {
    fail("a library lacks a function that frit needs: {}", dlerror());
  }
  return address;
}

}  // namespace frit::engine
