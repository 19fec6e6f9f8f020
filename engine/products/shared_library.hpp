#pragma once

namespace frit::engine {

/// A library that is loaded when it is first needed, so that only the programs which use it pay for
/// its start-up. It is a copy of its own, whose settings the host program never sees, and is never
/// unloaded.
class SharedLibrary {
public:
  /// `package` is what an error tells the user to install.
  SharedLibrary(const char* file, const char* package);

  template <class Function>
  Function* function(const char* symbol) const {
    return reinterpret_cast<Function*>(address_of(symbol));
  }

private:
  void* address_of(const char* symbol) const;

  void* handle_;
};

}  // namespace frit::engine
