// SIMD vectors, through the vector extensions of GCC and Clang. This file and
// quantized/integer_lanes.hpp contain all that differs between instruction sets.
#pragma once

#include <cstdint>
#include <cstring>
#include <type_traits>
#include <utility>

#include "platform/parallel.hpp"

#if defined(__x86_64__)
#include <immintrin.h>
#elif defined(__aarch64__)
#include <arm_neon.h>
#endif

#define TELM_INLINE inline __attribute__((always_inline))
#define TELM_UNROLL _Pragma("GCC unroll 16")

namespace telm::simd {

// mr is the row count of the register tile. Its 3 mr accumulators, 3 vectors of B and 1 broadcast
// value of A must fit in kRegisterCount, with 1 more for the product where there is no FMA.
#if defined(__AVX512F__)
constexpr int kVectorBytes = 64, kRegisterCount = 32, kMr = 8;
#elif defined(__AVX2__)
constexpr int kVectorBytes = 32, kRegisterCount = 16, kMr = 4;
#elif defined(__aarch64__)
constexpr int kVectorBytes = 16, kRegisterCount = 32, kMr = 6;
#else
constexpr int kVectorBytes = 16, kRegisterCount = 16, kMr = 3;
#endif

template <class T>
constexpr int kLanes = kVectorBytes / int(sizeof(T));

template <class T, int Lanes>
struct VectorOf {
  // NOLINTNEXTLINE(modernize-use-using): GCC ignores the attribute on an alias
  typedef T Type __attribute__((vector_size(Lanes * sizeof(T))));
};

template <class T, int Lanes = kLanes<T>>
using Vec = typename VectorOf<T, Lanes>::Type;

template <class T>
TELM_INLINE Vec<T> load(const T* source) {
  Vec<T> value;
  std::memcpy(&value, source, kVectorBytes);
  return value;
}

template <class T>
TELM_INLINE void store(T* destination, Vec<T> value) {
  std::memcpy(destination, &value, kVectorBytes);
}

// The first `count` lanes, up to all of them; the others are read as zero and not written.
template <class T>
TELM_INLINE Vec<T> load_first(const T* source, Index count) {
#if defined(__AVX512F__)
  return Vec<T>(_mm512_maskz_loadu_epi32((1U << count * sizeof(T) / 4) - 1, source));
#else
  if (count == kLanes<T>) return load(source);
  Vec<T> value{};
  for (Index lane = 0; lane < count; ++lane) value[lane] = source[lane];
  return value;
#endif
}

template <class T>
TELM_INLINE void store_first(T* destination, Vec<T> value, Index count) {
#if defined(__AVX512F__)
  _mm512_mask_storeu_epi32(destination, (1U << count * sizeof(T) / 4) - 1, __m512i(value));
#else
  if (count == kLanes<T>) return store(destination, value);
  for (Index lane = 0; lane < count; ++lane) destination[lane] = value[lane];
#endif
}

template <class T>
TELM_INLINE Vec<T> broadcast(T value) {
  return value - Vec<T>{};
}

// a * b + c. The build disables contraction, so every code path rounds identically.
#if defined(__AVX512F__)
TELM_INLINE auto fma(Vec<float> a, Vec<float> b, Vec<float> c) { return _mm512_fmadd_ps(a, b, c); }
TELM_INLINE auto fma(Vec<double> a, Vec<double> b, Vec<double> c) {
  return _mm512_fmadd_pd(a, b, c);
}
#elif defined(__AVX2__)
TELM_INLINE auto fma(Vec<float> a, Vec<float> b, Vec<float> c) { return _mm256_fmadd_ps(a, b, c); }
TELM_INLINE auto fma(Vec<double> a, Vec<double> b, Vec<double> c) {
  return _mm256_fmadd_pd(a, b, c);
}
#elif defined(__aarch64__)
TELM_INLINE Vec<float> fma(Vec<float> a, Vec<float> b, Vec<float> c) { return vfmaq_f32(c, a, b); }
TELM_INLINE Vec<double> fma(Vec<double> a, Vec<double> b, Vec<double> c) {
  return vfmaq_f64(c, a, b);
}
#else
template <class V>
TELM_INLINE V fma(V a, V b, V c) {
  return a * b + c;
}
#endif

// Lane i of the result is lane SourceLane(i) of the concatenation of a and b.
template <class T, auto SourceLane>
TELM_INLINE Vec<T> shuffle(Vec<T> a, Vec<T> b) {
  return [&]<int... Lane>(std::integer_sequence<int, Lane...>) {
#ifdef __clang__
    return __builtin_shufflevector(a, b, SourceLane(Lane)...);
#else
    using Mask = Vec<std::conditional_t<sizeof(T) == 4, std::int32_t, std::int64_t>>;
    return __builtin_shuffle(a, b, Mask{SourceLane(Lane)...});
#endif
  }(std::make_integer_sequence<int, kLanes<T>>{});
}

// Swaps lane i with lane i ^ Distance.
template <class T, int Distance>
TELM_INLINE Vec<T> swap_lanes(Vec<T> value) {
  return shuffle<T, [](int lane) { return lane ^ Distance; }>(value, value);
}

template <class T, int Distance = kLanes<T> / 2>
TELM_INLINE T sum_lanes(Vec<T> value) {
  if constexpr (Distance == 0) {
    return value[0];
  } else {
    return sum_lanes<T, Distance / 2>(value + swap_lanes<T, Distance>(value));
  }
}

// Transposes a square matrix of vectors by interleaving its halves log2(lanes) times.
template <class T>
TELM_INLINE void transpose(Vec<T> (&rows)[kLanes<T>]) {
  constexpr int kSize = kLanes<T>;
  constexpr auto kLow = [](int lane) { return lane / 2 + lane % 2 * kSize; };
  constexpr auto kHigh = [](int lane) { return lane / 2 + lane % 2 * kSize + kSize / 2; };
  TELM_UNROLL
  for (int round = 0; round < __builtin_ctz(kSize); ++round) {
    Vec<T> interleaved[kSize];
    TELM_UNROLL
    for (int i = 0; i < kSize / 2; ++i) {
      interleaved[2 * i] = shuffle<T, kLow>(rows[i], rows[i + kSize / 2]);
      interleaved[2 * i + 1] = shuffle<T, kHigh>(rows[i], rows[i + kSize / 2]);
    }
    TELM_UNROLL
    for (int i = 0; i < kSize; ++i) rows[i] = interleaved[i];
  }
}

}  // namespace telm::simd
