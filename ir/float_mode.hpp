#pragma once

#include <cstdint>

namespace frit::ir {

/// While it lives, this thread's floats keep their subnormals, round to nearest and do not trap,
/// whatever the host has set. It belongs around all arithmetic on a caller's numbers. In the usual
/// mode, it costs one read of a register.
class StandardFloats {
public:
  StandardFloats() {
    if (is_changed()) [[unlikely]] {
      write(standard);
    }
  }
  StandardFloats(const StandardFloats&) = delete;
  ~StandardFloats() {
    if (is_changed()) [[unlikely]] {
      write(hosts_);
    }
  }

private:
#if defined(__x86_64__)
  using Register = std::uint32_t;
  static constexpr Register standard = 0x1f80;
  static constexpr Register sticky_flags = 0x3f;

  static Register read() { return __builtin_ia32_stmxcsr(); }
  static void write(Register mode) { asm volatile("ldmxcsr %0" : : "m"(mode) : "memory"); }
#elif defined(__aarch64__)
  using Register = std::uint64_t;
  static constexpr Register standard = 0;
  static constexpr Register sticky_flags = 0;

  static Register read() {
    Register mode = 0;
    asm volatile("mrs %0, fpcr" : "=r"(mode));
    return mode;
  }
  static void write(Register mode) { asm volatile("msr fpcr, %0" : : "r"(mode) : "memory"); }
#else
#error "frit runs on x86-64 and AArch64"
#endif

  bool is_changed() const { return (hosts_ & ~sticky_flags) != standard; }

  Register hosts_ = read();
};

}  // namespace frit::ir
