// The sanitizers call these, so that a test behaves the same however it is started.

// NOLINTBEGIN(bugprone-reserved-identifier)
extern "C" const char* __asan_default_options() {
  // LLVM's headers poison memory that its libraries, built without the sanitizer, then use.
  return "allow_user_poisoning=0:allocator_may_return_null=1:malloc_context_size=6";
}

extern "C" const char* __ubsan_default_options() {
  return "print_stacktrace=1";
}

extern "C" const char* __tsan_default_options() {
  return "halt_on_error=1:allocator_may_return_null=1:die_after_fork=0";
}
// NOLINTEND(bugprone-reserved-identifier)
