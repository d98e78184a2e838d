// The instruction set extensions that both the CPU and the operating system support.
#pragma once

#include <cstdint>

#if defined(__aarch64__) && defined(__linux__)
#include <sys/auxv.h>
#endif

namespace telm {

struct CpuFeatures {
  bool avx2 = false;    // with FMA
  bool avx512 = false;  // F, DQ, BW and VL
  // Dot products of 8-bit integers:
  bool avx_vnni = false;
  bool avx512_vnni = false;
  bool arm_dot = false;
};

#if defined(__x86_64__)
struct CpuidLeaf {
  std::uint32_t eax = 0;
  std::uint32_t ebx = 0;
  std::uint32_t ecx = 0;
  std::uint32_t edx = 0;

  // Not through <cpuid.h>, whose macros clash with <intrin.h> on Windows.
  explicit CpuidLeaf(std::uint32_t leaf, std::uint32_t subleaf = 0) {
    __asm__("cpuid" : "=a"(eax), "=b"(ebx), "=c"(ecx), "=d"(edx) : "a"(leaf), "c"(subleaf));
  }
};

inline CpuFeatures probe_cpu() noexcept {
  const auto has_bits = [](std::uint32_t value, auto... bit_indices) {
    return (((value >> bit_indices) & 1U) && ...);
  };
  CpuFeatures features;
  // FMA, SSE4.2, POPCNT, OSXSAVE and AVX.
  if (CpuidLeaf(0).eax < 7 || !has_bits(CpuidLeaf(1).ecx, 12, 20, 23, 27, 28)) return features;

  // XCR0 lists the registers that the operating system saves on a context switch.
  std::uint32_t xcr0 = 0;
  __asm__ volatile("xgetbv" : "=a"(xcr0) : "c"(0) : "edx");
  const CpuidLeaf extended(7);
  features.avx2 = has_bits(xcr0, 1, 2) && has_bits(extended.ebx, 5);
  features.avx512 =
      features.avx2 && has_bits(xcr0, 5, 6, 7) && has_bits(extended.ebx, 16, 17, 30, 31);
  features.avx_vnni = features.avx2 && extended.eax >= 1 && has_bits(CpuidLeaf(7, 1).eax, 4);
  features.avx512_vnni = features.avx512 && has_bits(extended.ecx, 11);
  return features;
}
#elif defined(__ARM_FEATURE_DOTPROD)
inline CpuFeatures probe_cpu() noexcept { return {.arm_dot = true}; }
#elif defined(__aarch64__) && defined(__linux__)
inline CpuFeatures probe_cpu() noexcept {
  return {.arm_dot = (getauxval(AT_HWCAP) & HWCAP_ASIMDDP) != 0};
}
#else
inline CpuFeatures probe_cpu() noexcept { return {}; }
#endif

}  // namespace telm
