// The blocking and threading of A A^T, for every `Lanes` type. One packed copy of A serves as both
// operands.
#pragma once

#include <algorithm>
#include <cmath>

#include "kernels/gram.hpp"
#include "kernels/simd/tile.hpp"

namespace telm {

// Updates the tile at (row, col) with one chunk of the depth. `Packed` provides chunk_count(),
// depth(chunk), words(panel, chunk), and convert_to_real(accumulator, row, col, chunk).
template <class Lanes, int Vectors, class T, class Packed>
TELM_INLINE void update_gram_tile(Strided<T> gram, const Packed& packed, Index row, Index col,
                                  Index chunk, const typename Lanes::Word* prefetch_ptr,
                                  Update update) {
  constexpr Index kLanes = simd::kLanes<T>;
  const bool is_full_tile = row + Lanes::kMr <= gram.rows && col + Vectors * kLanes <= gram.cols;
  TELM_UNROLL
  for (int r = 0; r < Lanes::kMr; ++r) {
    for (Index v = 0; is_full_tile && v < Vectors; ++v) {
      __builtin_prefetch(gram.at(row + r) + col + v * kLanes, 1, 2);
    }
  }
  typename Lanes::Vec accumulators[Lanes::kMr][Vectors];
  accumulate_tile_noinline<Lanes, Lanes::kMr, Vectors, true>(
      accumulators, {.depth = packed.depth(chunk),
                     .a = packed.words(row / kNr<T>, chunk) + row % kNr<T>,
                     .a_row_stride = 1,
                     .a_depth_stride = kNr<T>,
                     .b = packed.words(col / kNr<T>, chunk) + col % kNr<T>,
                     .b_depth_stride = kNr<T>,
                     .prefetch_ptr = prefetch_ptr,
                     .prefetch_stride = kNr<T>});
  const auto store_tile = [&](Index rows, Index cols) __attribute__((always_inline)) {
    for (Index r = 0; r < rows; ++r) {
      TELM_UNROLL
      for (Index v = 0; v < Vectors; ++v) {
        const Index first = col + v * kLanes;
        update_vector<T, T>(gram.at(row + r) + first,
                            packed.convert_to_real(accumulators[r][v], row + r, first, chunk),
                            cols - v * kLanes, update);
      }
    }
  };
  // With constant sizes, the checks compile away.
  if (is_full_tile) return store_tile(Lanes::kMr, Vectors * kLanes);
  store_tile(std::min(Index{Lanes::kMr}, gram.rows - row), gram.cols - col);
}

template <class Lanes, class T, class Packed>
void update_gram_block(Strided<T> gram, const Packed& packed, Index first_row, Index first_col,
                       Index block_size, Update update) {
  const Index end_col = std::min(first_col + block_size, gram.cols);
  for (Index chunk = 0; chunk < packed.chunk_count(); ++chunk) {
    const Update chunk_update = get_chunk_update(update, chunk);
    for (Index col = first_col; col < end_col; col += kNr<T>) {
      const auto* next_panel =
          col + kNr<T> < end_col
              ? packed.words(col / kNr<T> + 1, chunk)
              : packed.words(first_col / kNr<T>, std::min(chunk + 1, packed.chunk_count() - 1));
      const Index end_row = std::min({first_row + block_size, gram.rows, col + kNr<T>});
      for (Index row = first_row, tile = 0; row < end_row; row += Lanes::kMr, ++tile) {
        const auto* prefetch_ptr = next_panel + std::min(tile * kCacheLineValues<T>, kNr<T> - 1);
        // Skips the vectors that are entirely below the diagonal or past the last column.
        const Index tile_col = std::max(col, row / simd::kLanes<T> * simd::kLanes<T>);
        with_vector_count<T>(std::min(col + kNr<T>, gram.cols) - tile_col, [&]<int Vectors>() {
          update_gram_tile<Lanes, Vectors>(gram, packed, row, tile_col, chunk, prefetch_ptr,
                                           chunk_update);
        });
      }
    }
  }
}

template <class Lanes, class T, class Packed>
void update_gram_from_packed(Strided<T> gram, const Packed& packed, Update update,
                             const std::function<void()>& on_leading_block = {}) {
  static_assert(kNr<T> % Lanes::kMr == 0 && kGramBlockSize / 4 % kNr<T> == 0);
  const double flop_count = double(gram.rows) * double(gram.rows) * double(packed.chunk_count()) *
                            double(packed.depth(0)) * sizeof(T) / 8;
  // Larger blocks reuse their operands more, but every thread needs several.
  Index block_size = kGramBlockSize;
  const auto count_blocks = [&] {
    return ceil_div(gram.rows, block_size) * (ceil_div(gram.rows, block_size) + 1) / 2;
  };
  const Index thread_count = get_thread_count(flop_count);
  while (!on_leading_block && thread_count > 1 && block_size > kGramBlockSize / 4 &&
         count_blocks() < kMinGramBlocksPerThread * thread_count)
    block_size /= 2;

  parallel_for(count_blocks(), flop_count, [&](Index task) {
    // The blocks of the upper triangle by columns: task = col (col + 1) / 2 + row.
    const auto col = Index((std::sqrt(8.0 * double(task) + 1) - 1) / 2);
    const Index row = task - col * (col + 1) / 2;
    update_gram_block<Lanes>(gram, packed, row * block_size, col * block_size, block_size, update);
    if (task == 0 && on_leading_block) on_leading_block();
  });
}

// Calls accumulate(slice, update) on column ranges of `operand`, each a multiple of chunk_cols, so
// that the size of the packed copy does not grow with the depth.
template <class T, class Accumulate>
void for_each_depth_slice(Strided<const T> operand, Index chunk_cols, Update update,
                          const Accumulate& accumulate) {
  const Index chunk_bytes = std::max(operand.rows, Index{1}) * kKc * Index(sizeof(T));
  const Index slice_cols = chunk_cols * std::max(Index{2}, kPackedGramBytes / chunk_bytes);
  for (Index first = 0; first < operand.cols; first += slice_cols) {
    accumulate(operand.col_range(first, std::min(slice_cols, operand.cols - first)),
               get_chunk_update(update, first));
  }
}

}  // namespace telm
