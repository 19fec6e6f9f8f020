#pragma once

#include <cstdint>

namespace frit::engine {

/// A library that is loaded when it is first needed, so that only the programs which use it pay for
/// its start-up. It is never unloaded.
class SharedLibrary {
public:
  enum class Copy : std::uint8_t {
    shared,  ///< with the host program, if that uses the library too
    own,     ///< with settings and state that the host program never sees
  };

  /// `package` is what an error tells the user to install.
  SharedLibrary(const char* file, const char* package, Copy copy);

  template <class Function>
  Function* function(const char* symbol) const {
    return reinterpret_cast<Function*>(address_of(symbol));
  }

private:
  void* address_of(const char* symbol) const;

  void* handle_;
};

}  // namespace frit::engine
