#pragma once

#include <string>

namespace frit::codegen {

/// The CPU that code is generated for.
struct Target {
  std::string triple;
  std::string cpu;
  std::string features;  ///< as LLVM spells them: "+avx2,+fma"
  int vector_bytes = 16;
  int vector_registers = 16;
  /// The narrowest element that masked loads and stores handle natively; 0 where there are none.
  int masked_element_bytes = 0;

  bool has(const std::string& feature) const;

  /// Any CPU that LLVM knows, such as "x86-64-v3"; code for it may not run here.
  static Target named(const std::string& cpu, const std::string& triple = {});
  /// The CPU that FRIT_CPU names, or else the host. One that the host cannot run is an error.
  static const Target& current();
};

}  // namespace frit::codegen
