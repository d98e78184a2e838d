// 1 / (1 + exp(-z)) on a vector.
//
// exp(-z) = 2^k exp(r), with |r| <= ln(2) / 2, and exp(r) is the Padé approximant (E + O) / (E - O)
// with an even polynomial E and an odd one O, of degree 3 in float and 6 in double. The sigmoid is
// then (E - O) / (E - O + 2^k (E + O)), which takes one division.
#pragma once

#include <limits>
#include <numbers>

#include "kernels/simd/vector.hpp"

namespace telm {

template <class T>
TELM_INLINE simd::Vec<T> sigmoid(simd::Vec<T> z) {
  using Vec = simd::Vec<T>;
  constexpr bool kIsFloat = std::is_same_v<T, float>;
  using Bits = simd::Vec<std::conditional_t<kIsFloat, std::uint32_t, std::uint64_t>>;
  constexpr int kMantissaBits = std::numeric_limits<T>::digits - 1;
  const auto splat = [](double value) { return simd::broadcast(T(value)); };

  const Vec limit = splat(kIsFloat ? 80 : 700);  // keeps 2^k a normal number
  Vec x = -z;
  x = limit < x ? limit : x;
  x = -limit > x ? -limit : x;
  // Adding 1.5 * 2^kMantissaBits leaves the nearest integer in the low bits.
  const Vec rounding_bias = splat(1.5 * double(std::uint64_t{1} << kMantissaBits));
  const Vec biased_k = simd::fma(x, splat(std::numbers::log2e), rounding_bias);
  const Vec k = biased_k - rounding_bias;
  // Cody-Waite reduction: ln(2) = kLn2High + kLn2Low, where k * kLn2High is exact.
  constexpr double kLn2High = 355.0 / 512;
  constexpr double kLn2Low = -2.1219444005469058277e-4;
  const Vec r = simd::fma(k, splat(-kLn2Low), simd::fma(k, splat(-kLn2High), x));
  const Vec r_squared = r * r;

  Vec even = splat(1.0 / 10);
  Vec odd = splat(1.0 / 120);
  if constexpr (!kIsFloat) {
    even = simd::fma(simd::fma(splat(1.0 / 665280), r_squared, splat(1.0 / 792)), r_squared,
                     splat(5.0 / 44));
    odd = simd::fma(splat(1.0 / 15840), r_squared, splat(1.0 / 66));
  }
  even = simd::fma(even, r_squared, splat(1));
  odd = simd::fma(odd, r_squared, splat(0.5)) * r;
  const auto two_to_k = Vec(Bits(splat(1)) + (Bits(biased_k) << kMantissaBits));
  const Vec even_minus_odd = even - odd;
  return even_minus_odd / simd::fma(two_to_k, even + odd, even_minus_odd);
}

}  // namespace telm
