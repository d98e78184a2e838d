// The microkernel of every product, Gram matrix and triangular solve. It computes an mr x nr tile:
//   accumulators[r][v] = sum over k of a(r, k) * b(k, vector v).
// A `Lanes` type defines the contents of a lane and their multiply-add.
#pragma once

#include "kernels/defaults.hpp"
#include "kernels/panels.hpp"
#include "kernels/simd/vector.hpp"

namespace telm {

constexpr int kNrVectors = 3;

// nr is the column count of the register tile, and the width of a packed panel.
template <class T>
constexpr Index kNr = Index{kNrVectors} * simd::kLanes<T>;

// Calls job.operator()<Vectors>() with Vectors = min(ceil(cols / lanes), kNrVectors).
template <class T, class Job>
TELM_INLINE void with_vector_count(Index cols, const Job& job) {
  if (cols <= simd::kLanes<T>) return job.template operator()<1>();
  if (cols <= 2 * simd::kLanes<T>) return job.template operator()<2>();
  job.template operator()<kNrVectors>();
}

// The update for the chunk of the depth at `offset`: only the first chunk may assign.
constexpr Update get_chunk_update(Update update, Index offset) {
  return offset > 0 && update == Update::assign ? Update::add : update;
}

template <class T>
struct FloatLanes {
  using Word = T;
  using Vec = simd::Vec<T>;
  static constexpr int kMr = simd::kMr;
  static TELM_INLINE Vec convert_b(Vec b) { return b; }
  static TELM_INLINE Vec multiply_add(Vec accumulator, Vec a, Vec b) {
    return simd::fma(a, b, accumulator);
  }
};

template <class Word>
struct TileOperands {
  Index depth;
  const Word* a;
  Index a_row_stride;
  Index a_depth_stride;
  const Word* b;
  Index b_depth_stride;
  // Step k prefetches prefetch_ptr + k * prefetch_stride for a later tile.
  const Word* prefetch_ptr;
  Index prefetch_stride;
};

template <class Lanes, int Rows, int Vectors>
TELM_INLINE void accumulate_tile(typename Lanes::Vec (&accumulators)[Rows][Vectors],
                                 const TileOperands<typename Lanes::Word>& operands) {
  using Vec = typename Lanes::Vec;
  constexpr Index kLanes = simd::kLanes<typename Lanes::Word>;
  const auto [depth, a, a_row_stride, a_depth_stride, b, b_depth_stride, prefetch_ptr,
              prefetch_stride] = operands;
  TELM_UNROLL
  for (int r = 0; r < Rows; ++r) {
    TELM_UNROLL
    for (int v = 0; v < Vectors; ++v) accumulators[r][v] = Vec{};
  }
  for (Index k = 0; k < depth; ++k) {
    __builtin_prefetch(prefetch_ptr + k * prefetch_stride, 0, 2);
    Vec b_vectors[Vectors];
    TELM_UNROLL
    for (int v = 0; v < Vectors; ++v) {
      b_vectors[v] = Lanes::convert_b(simd::load(b + k * b_depth_stride + v * kLanes));
    }
    TELM_UNROLL
    for (int r = 0; r < Rows; ++r) {
      const Vec a_value = simd::broadcast(a[r * a_row_stride + k * a_depth_stride]);
      TELM_UNROLL
      for (int v = 0; v < Vectors; ++v) {
        accumulators[r][v] = Lanes::multiply_add(accumulators[r][v], a_value, b_vectors[v]);
      }
    }
  }
}

// Not inlined, so that the caller's register pressure cannot spill the accumulators.
template <class Lanes, int Rows, int Vectors, bool IsPacked = false>
__attribute__((noinline)) void accumulate_tile_noinline(
    typename Lanes::Vec (&result)[Rows][Vectors], TileOperands<typename Lanes::Word> operands) {
  if constexpr (IsPacked) {  // constant strides save the address arithmetic
    operands.a_row_stride = 1;
    operands.a_depth_stride = operands.b_depth_stride = operands.prefetch_stride =
        kNr<typename Lanes::Word>;
  }
  typename Lanes::Vec accumulators[Rows][Vectors];
  accumulate_tile<Lanes>(accumulators, operands);
  TELM_UNROLL
  for (int r = 0; r < Rows; ++r) {
    TELM_UNROLL
    for (int v = 0; v < Vectors; ++v) result[r][v] = accumulators[r][v];
  }
}

// out[i] (=, +=, -=) value[i] for i < min(count, lanes).
template <class Out, class T>
TELM_INLINE void update_vector(Out* out, simd::Vec<T> value, Index count, Update update) {
  constexpr Index kLanes = simd::kLanes<Out>;
  const auto converted = __builtin_convertvector(value, simd::Vec<Out, simd::kLanes<T>>);
  Out values[simd::kLanes<T>];
  std::memcpy(values, &converted, sizeof values);
  TELM_UNROLL
  for (Index lane = 0; lane < simd::kLanes<T> && lane < count; lane += kLanes) {
    const Index lane_count = count - lane < kLanes ? count - lane : kLanes;
    auto updated = simd::load(values + lane);
    if (update != Update::assign) {
      const auto previous =
          lane_count == kLanes ? simd::load(out + lane) : simd::load_first(out + lane, lane_count);
      updated = update == Update::add ? previous + updated : previous - updated;
    }
    lane_count == kLanes ? simd::store(out + lane, updated)
                         : simd::store_first(out + lane, updated, lane_count);
  }
}

}  // namespace telm
