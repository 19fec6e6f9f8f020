#pragma once

#include <cstdint>
#include <string>

namespace frit::codegen {

/// The families of vector instructions that code is written for. `avx2` includes FMA, and `avx512`
/// includes BW, DQ and VL.
enum class Extension : std::uint8_t { sse2, sse4, avx2, avx512, neon };

/// The CPU that code is generated for.
struct Target {
  std::string triple;
  std::string cpu;
  std::string features;  ///< as LLVM spells them: "+avx2,+fma"
  int vector_bytes = 16;
  int vector_registers = 16;
  /// The narrowest element that masked loads and stores handle natively; 0 where there are none.
  int masked_element_bytes = 0;
  /// The narrowest element that can be picked from two registers by an index; 0 where none can.
  int permuted_element_bytes = 0;
  Extension extension = Extension::sse2;

  bool has(const std::string& feature) const;
  bool has_fma() const { return extension != Extension::sse2 && extension != Extension::sse4; }
  /// A feature that this target's code may use and the host lacks; empty if there is none.
  std::string missing_feature() const;

  /// Any CPU that LLVM knows, such as "x86-64-v3"; code for it may not run here.
  static Target named(const std::string& cpu, const std::string& triple = {});
  static Target host();
  /// The CPU that FRIT_CPU names, or else the host. One that the host cannot run is an error.
  static const Target& current();
};

}  // namespace frit::codegen
