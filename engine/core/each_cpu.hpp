#pragma once

// Compiles a function for each width of vector. The choice is made before a sanitizer is ready.
// It must not throw, or allocate: g++ takes a call of it to throw nothing, and aborts if it does.
#if defined(__x86_64__) && !defined(__clang__) && !defined(__SANITIZE_THREAD__)
#define FRIT_FOR_EACH_CPU [[gnu::target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default")]]
#else
#define FRIT_FOR_EACH_CPU
#endif

// Says of the next loop that no step reads what another writes.
#if defined(__clang__)
#define FRIT_INDEPENDENT_STEPS _Pragma("clang loop vectorize(assume_safety)")
#else
#define FRIT_INDEPENDENT_STEPS _Pragma("GCC ivdep")
#endif
