#include "codegen/target.hpp"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/TargetParser/AArch64TargetParser.h>
#include <llvm/TargetParser/Host.h>
#include <llvm/TargetParser/Triple.h>
#include <llvm/TargetParser/X86TargetParser.h>

#include <array>
#include <cstdlib>
#include <vector>

#include "ir/error.hpp"

namespace frit::codegen {
namespace {

using Features = llvm::StringMap<bool>;

Features x86_features(const std::string& cpu) {
  if (llvm::X86::parseArchX86(cpu, /*Only64Bit=*/true) == llvm::X86::CK_None) {
    fail("unknown CPU '{}'; try x86-64, x86-64-v2, x86-64-v3 or x86-64-v4", cpu);
  }
  llvm::SmallVector<llvm::StringRef> listed;
  llvm::X86::getFeaturesForCPU(cpu, listed);
  Features features;
  for (const llvm::StringRef feature : listed) {
    features[feature] = true;
    llvm::X86::updateImpliedFeatures(feature, true, features);
  }
  return features;
}

Features aarch64_features(const std::string& cpu) {
  if (!llvm::AArch64::parseCpu(cpu)) {
    fail("unknown CPU '{}'; try generic or neoverse-n1", cpu);
  }
  return {{"neon", true}};
}

std::string spell(const Features& features) {
  std::vector<std::string> words;
  for (const auto& feature : features) {
    words.push_back((feature.second ? "+" : "-") + feature.first().str());
  }
  llvm::sort(words);
  return llvm::join(words, ",");
}

Target describe(const llvm::Triple& triple, const std::string& cpu, const Features& features) {
  Target target{.triple = triple.str(), .cpu = cpu, .features = spell(features)};
  if (triple.isAArch64()) {
    target.extension = Extension::neon;
    target.vector_registers = 32;
  } else if (target.has("avx512bw") && target.has("avx512dq") && target.has("avx512vl")) {
    target.extension = Extension::avx512;
    target.vector_bytes = 64;
    target.vector_registers = 32;
    target.masked_element_bytes = 1;
    target.permuted_element_bytes = target.has("avx512vbmi") ? 1 : 2;
  } else if (target.has("avx2") && target.has("fma")) {
    target.extension = Extension::avx2;
    target.vector_bytes = 32;
    target.masked_element_bytes = 4;
  } else if (target.has("sse4.1")) {
    target.extension = Extension::sse4;
  }
  return target;
}

llvm::Triple supported_triple(const std::string& name) {
  llvm::Triple triple(name.empty() ? llvm::sys::getProcessTriple() : llvm::Triple::normalize(name));
  if (triple.getArch() != llvm::Triple::x86_64 && triple.getArch() != llvm::Triple::aarch64) {
    fail("frit generates code for x86-64 and AArch64, not for {}", triple.str());
  }
  return triple;
}

/// A CPU's description also lists system features, which virtual machines often hide.
bool is_used_by_kernels(llvm::StringRef feature) {
  static constexpr std::array families{"sse",   "ssse", "avx",    "fma",  "f16c", "bmi", "lzcnt",
                                       "movbe", "gfni", "popcnt", "egpr", "xop",  "tbm"};
  return llvm::any_of(families, [&](const char* family) { return feature.starts_with(family); });
}

Target from_environment() {
  const char* cpu = std::getenv("FRIT_CPU");
  if (cpu == nullptr || *cpu == '\0') {
    return Target::host();
  }
  Target target = Target::named(cpu);
  if (const std::string missing = target.missing_feature(); !missing.empty()) {
    fail("FRIT_CPU={} needs {}, which this machine lacks", cpu, missing);
  }
  return target;
}

}  // namespace

bool Target::has(const std::string& feature) const {
  return llvm::is_contained(llvm::split(features, ','), "+" + feature);
}

std::string Target::missing_feature() const {
  for (const auto& feature : llvm::sys::getHostCPUFeatures()) {
    if (!feature.second && is_used_by_kernels(feature.first()) && has(feature.first().str())) {
      return feature.first().str();
    }
  }
  return {};
}

Target Target::named(const std::string& cpu, const std::string& triple) {
  const llvm::Triple parsed = supported_triple(triple);
  return describe(parsed, cpu, parsed.isAArch64() ? aarch64_features(cpu) : x86_features(cpu));
}

Target Target::host() {
  return describe(supported_triple({}), llvm::sys::getHostCPUName().str(),
                  llvm::sys::getHostCPUFeatures());
}

const Target& Target::current() {
  static const auto* const target = new Target(from_environment());  // outlives static tensors
  return *target;
}

}  // namespace frit::codegen
