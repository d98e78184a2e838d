// Integer arithmetic for the register tile: a 32-bit lane holds two 12-bit or four 8-bit values.
#pragma once

#include "kernels/gram.hpp"
#include "kernels/simd/vector.hpp"
#include "platform/cpu_features.hpp"
#include "platform/execution.hpp"

namespace telm {

struct IntegerLanes {
  using Word = std::int32_t;
  using Vec = simd::Vec<Word>;
  static constexpr int kOffset = 0;  // what convert_b() adds to each value
  static TELM_INLINE Vec convert_b(Vec b) { return b; }
};

// A chunk has 2 kc = 512 values, and 512 * 2047^2 < 2^31, so an accumulator cannot overflow.
struct Lanes12Bit : IntegerLanes {
  static constexpr int kValuesPerWord = 2;
  static constexpr int kMaxInteger = 2047;
};

#if defined(__x86_64__)
struct Int16Lanes : Lanes12Bit {
  static constexpr double kSpeedup = 1.6;                         // relative to float
  static constexpr int kMr = simd::kRegisterCount == 32 ? 8 : 3;  // the product needs a register
  static TELM_INLINE Vec multiply_add(Vec accumulator, Vec a, Vec b) {
#if defined(__AVX512F__)
    accumulator += Vec(_mm512_madd_epi16(__m512i(a), __m512i(b)));
#elif defined(__AVX2__)
    accumulator += Vec(_mm256_madd_epi16(__m256i(a), __m256i(b)));
#else
    accumulator += Vec(_mm_madd_epi16(__m128i(a), __m128i(b)));
#endif
    __asm__("" : "+v"(accumulator));  // prevents a reassociation that spills the accumulators
    return accumulator;
  }
};
#endif

struct Lanes8Bit : IntegerLanes {
  static constexpr double kSpeedup = 4;
  static constexpr int kValuesPerWord = 4;
  static constexpr int kMaxInteger = 127;
  static constexpr int kMr = simd::kMr;
};

// No build target implies the dot product instructions. Inline assembly needs no compiler flag, so
// one module can contain them and select them at run time.
#if defined(__AVX2__)
#if defined(__AVX512F__)
constexpr auto kDotFeature = &CpuFeatures::avx512_vnni;
#define TELM_VNNI(name) name " %2, %1, %0"
#else
constexpr auto kDotFeature = &CpuFeatures::avx_vnni;
#define TELM_VNNI(name) "%{vex%} " name " %2, %1, %0"  // the other encoding needs AVX-512
#endif

struct Dot12Lanes : Lanes12Bit {
  static constexpr double kSpeedup = 2;
  static constexpr int kMr = simd::kMr;
  static TELM_INLINE Vec multiply_add(Vec accumulator, Vec a, Vec b) {
    __asm__(TELM_VNNI("vpdpwssd") : "+v"(accumulator) : "v"(b), "v"(a));
    return accumulator;
  }
};

struct Dot8Lanes : Lanes8Bit {
  static constexpr int kOffset = 128;  // the instruction takes one unsigned operand
  static TELM_INLINE Vec convert_b(Vec b) {
    static constexpr Vec kSignBits = Vec{} + Word(0x80808080U);
    if constexpr (simd::kRegisterCount > 16) return b ^ kSignBits;
    __asm__("vpxor %1, %0, %0" : "+v"(b) : "m"(kSignBits));  // no register is free for the constant
    return b;
  }
  static TELM_INLINE Vec multiply_add(Vec accumulator, Vec a, Vec b) {
    __asm__(TELM_VNNI("vpdpbusd") : "+v"(accumulator) : "v"(b), "v"(a));
    return accumulator;
  }
};
#elif defined(__aarch64__)
constexpr auto kDotFeature = &CpuFeatures::arm_dot;
#ifndef __ARM_FEATURE_DOTPROD
#define TELM_ALLOW_SDOT ".arch armv8.2-a+dotprod\n"  // affects only the assembler
#else
#define TELM_ALLOW_SDOT
#endif

struct Dot8Lanes : Lanes8Bit {
  static TELM_INLINE Vec multiply_add(Vec accumulator, Vec a, Vec b) {
    __asm__(TELM_ALLOW_SDOT "sdot %0.4s, %1.16b, %2.16b" : "+w"(accumulator) : "w"(a), "w"(b));
    return accumulator;
  }
};
#endif

#if defined(__AVX2__) || defined(__aarch64__)
inline const bool kCpuHasDotProducts = probe_cpu().*kDotFeature;
#endif

// Calls job(Lanes{}) with this CPU's lanes for `arithmetic`, int12 or int8, if it has any.
template <class Job>
void with_integer_lanes(Arithmetic arithmetic, [[maybe_unused]] const Job& job) {
  [[maybe_unused]] const bool is_int8 = arithmetic == Arithmetic::int8;
#if defined(__AVX2__) || defined(__aarch64__)
  const bool uses_dot_products = kCpuHasDotProducts && get_execution_options().allow_dot_products;
  if (uses_dot_products && is_int8) return job(Dot8Lanes{});
#endif
#if defined(__AVX2__)
  if (uses_dot_products) return job(Dot12Lanes{});
#endif
#if defined(__x86_64__)
  if (!is_int8) job(Int16Lanes{});
#endif
}

}  // namespace telm
