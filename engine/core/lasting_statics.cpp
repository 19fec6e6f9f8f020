// The shared library's static objects are never destroyed. A host's static destructors and its
// other threads may compile while the process exits, and LLVM's own statics would be gone by then.
// The linker sends the library's registrations of destructors here.

// NOLINTNEXTLINE(bugprone-reserved-identifier)
extern "C" [[gnu::visibility("hidden")]] int __wrap___cxa_atexit(void (* /*destructor*/)(void*),
                                                                 void* /*object*/,
                                                                 void* /*library*/) {
  return 0;
}
