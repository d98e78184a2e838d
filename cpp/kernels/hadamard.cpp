#include "kernels/hadamard.hpp"

#include "kernels/simd/vector.hpp"

namespace telm {
namespace {

template <class T, int Distance = 1>
TELM_INLINE simd::Vec<T> apply_lane_butterflies(simd::Vec<T> value) {
  if constexpr (Distance == simd::kLanes<T>) {
    return value;
  } else {
    const auto signs = []<int... Lane>(std::integer_sequence<int, Lane...>) {
      return simd::Vec<T>{((Lane & Distance) == 0 ? T{1} : T{-1})...};
    }(std::make_integer_sequence<int, simd::kLanes<T>>{});
    return apply_lane_butterflies<T, 2 * Distance>(
        simd::fma(value, signs, simd::swap_lanes<T, Distance>(value)));
  }
}

template <class T, int Count>
TELM_INLINE void apply_vector_butterflies(simd::Vec<T> (&values)[Count]) {
  TELM_UNROLL
  for (int stage = 0; stage < __builtin_ctz(Count); ++stage) {
    TELM_UNROLL
    for (int i = 0; i < Count; ++i) {
      const int partner = i ^ (1 << stage);
      if (partner < i) continue;
      const auto sum = values[i] + values[partner];
      values[partner] = values[i] - values[partner];
      values[i] = sum;
    }
  }
}

// The first log2(Count lanes) stages, on Count vectors of consecutive values. rounds > 1 requires
// size = Count lanes, and then all rounds run in registers.
template <class T, int Count>
void apply_first_stages(T* out, const T* in, const T* signs, Index size, Index rounds) {
  constexpr Index kLanes = simd::kLanes<T>;
  for (Index first = 0; first < size; first += Count * kLanes) {
    simd::Vec<T> values[Count];
    TELM_UNROLL
    for (int i = 0; i < Count; ++i) values[i] = simd::load(in + first + i * kLanes);
    for (Index round = 0; round < rounds; ++round) {
      TELM_UNROLL
      for (int i = 0; i < Count; ++i) {
        const T* vector_signs = signs + round * size + first + i * kLanes;
        values[i] = apply_lane_butterflies<T>(values[i] * simd::load(vector_signs));
      }
      apply_vector_butterflies<T>(values);
    }
    TELM_UNROLL
    for (int i = 0; i < Count; ++i) simd::store(out + first + i * kLanes, values[i]);
  }
}

// The next log2(Count) stages, on values `distance` apart.
template <class T, int Count>
void apply_later_stages(T* data, Index size, Index distance) {
  for (Index group = 0; group < size; group += Count * distance) {
    for (Index offset = group; offset < group + distance; offset += simd::kLanes<T>) {
      simd::Vec<T> values[Count];
      TELM_UNROLL
      for (int i = 0; i < Count; ++i) values[i] = simd::load(data + offset + i * distance);
      apply_vector_butterflies<T>(values);
      TELM_UNROLL
      for (int i = 0; i < Count; ++i) simd::store(data + offset + i * distance, values[i]);
    }
  }
}

}  // namespace

template <class T>
void apply_signed_hadamard(T* out, const T* in, const T* signs, Index size, Index rounds) {
  constexpr int kMaxVectors = simd::kRegisterCount / 2;
  const Index vector_count = size / simd::kLanes<T>;
  if (vector_count <= kMaxVectors) {
    (vector_count == 4   ? apply_first_stages<T, 4>
     : vector_count == 8 ? apply_first_stages<T, 8>
                         : apply_first_stages<T, kMaxVectors>)(out, in, signs, size, rounds);
    return;
  }
  for (Index round = 0; round < rounds; ++round, in = out, signs += size) {
    apply_first_stages<T, kMaxVectors>(out, in, signs, size, 1);
    Index distance = Index{kMaxVectors} * simd::kLanes<T>;
    for (; 8 * distance <= size; distance *= 8) apply_later_stages<T, 8>(out, size, distance);
    if (size == 4 * distance) apply_later_stages<T, 4>(out, size, distance);
    if (size == 2 * distance) apply_later_stages<T, 2>(out, size, distance);
  }
}

template void apply_signed_hadamard(float*, const float*, const float*, Index, Index);
template void apply_signed_hadamard(double*, const double*, const double*, Index, Index);

}  // namespace telm
