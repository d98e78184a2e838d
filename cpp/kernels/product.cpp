#include "kernels/product.hpp"

#include <algorithm>
#include <array>

#include "kernels/simd/tile.hpp"

namespace telm {
namespace {

constexpr Index kMr = simd::kMr;

template <class Out, class T, int Rows, int Vectors>
void multiply_tile(const TileOperands<T>& operands, Strided<Out> c, Update update) {
  simd::Vec<T> accumulators[Rows][Vectors];
  accumulate_tile_noinline<FloatLanes<T>>(accumulators, operands);
  for (int r = 0; r < Rows; ++r) {
    TELM_UNROLL
    for (int v = 0; v < Vectors; ++v) {
      const Index col = Index{v} * simd::kLanes<T>;
      const Index count = v + 1 < Vectors ? simd::kLanes<T> : c.cols - col;
      update_vector<Out, T>(c.at(r) + col, accumulators[r][v], count, update);
    }
  }
}

template <class Out, class T>
constexpr auto kTileKernels = []<int... Shape>(std::integer_sequence<int, Shape...>) {
  return std::array{&multiply_tile<Out, T, Shape / kNrVectors + 1, Shape % kNrVectors + 1>...};
}(std::make_integer_sequence<int, kMr * kNrVectors>{});

// Updates at most nr columns of c with one chunk of the depth. The first tiles each prefetch one
// cache line of every row of next_operand, which a later call reads.
template <class Out, class T>
void multiply_panel_chunk(Strided<Out> c, Strided<const T> a, Strided<const T> b,
                          const T* next_operand, Index next_stride, Update update) {
  const Index vector_count = ceil_div(c.cols, simd::kLanes<T>);
  const Index tile_count = ceil_div(c.rows, kMr);
  for (Index tile = 0, row = 0; tile < tile_count; ++tile) {
    // Equal heights, since a short tile is latency-bound.
    const Index rows = ceil_div(c.rows - row, tile_count - tile);
    const T* prefetch_ptr = next_operand + std::min(tile * kCacheLineValues<T>, kNr<T> - 1);
    kTileKernels<Out, T>[(rows - 1) * kNrVectors + vector_count - 1](
        {.depth = a.cols,
         .a = a.at(row),
         .a_row_stride = a.row_stride,
         .a_depth_stride = a.col_stride,
         .b = b.data,
         .b_depth_stride = b.row_stride,
         .prefetch_ptr = prefetch_ptr,
         .prefetch_stride = next_stride},
        c.row_range(row, rows), update);
    row += rows;
  }
}

template <class T>
double estimate_product_flops(Index rows, Index cols, Index depth) {
  return double(rows) * double(round_up(cols, simd::kLanes<T>)) * double(depth) * sizeof(T) / 4;
}

// With at most nr columns in b, the product is bound by reading a. So each row is read
// sequentially, while the next mr rows are prefetched.
template <class Out, class T>
void multiply_by_one_panel(Strided<Out> c, Strided<const T> a, Strided<const T> b, Update update,
                           double flop_count) {
  const Index task_size = std::min(
      round_up(ceil_div(c.rows + 1, get_thread_count(flop_count)), kMr), kMaxSinglePanelMc);
  parallel_for_ranges(c.rows, task_size, flop_count, [&](Index first, Index size) {
    for (Index row = first; row < first + size; row += kMr) {
      const Index rows = std::min(kMr, first + size - row);
      const bool has_next_rows = a.col_stride == 1 && row + 2 * kMr <= c.rows;
      // Nearly contiguous rows are prefetched as one range, by the microkernel.
      const bool is_next_contiguous = has_next_rows && a.row_stride < 2 * a.cols;
      if (has_next_rows && !is_next_contiguous) prefetch(a.row_range(row + kMr, kMr));
      for (Index k = 0; k < a.cols || k == 0; k += kKc) {
        const Index depth = std::min(kKc, a.cols - k);
        multiply_panel_chunk(c.row_range(row, rows), a.block(row, k, rows, depth),
                             b.row_range(k, depth),
                             is_next_contiguous ? a.at(row + kMr) + k * kMr : b.data,
                             is_next_contiguous ? kMr : 0, get_chunk_update(update, k));
      }
    }
  });
}

// With few rows in a, packing b would cost more than the product, so b is read in place.
template <class Out, class T>
void multiply_unpacked(Strided<Out> c, Strided<const T> a, Strided<const T> b, Update update) {
  const double flop_count =
      estimate_product_flops<T>(std::max(c.rows, kUnpackedReadCostRows), c.cols, a.cols);
  const Index task_size = round_up(ceil_div(c.cols, get_thread_count(flop_count)), kNr<T>);
  parallel_for_ranges(c.cols, task_size, flop_count, [&](Index first, Index size) {
    for (Index k = 0; k < a.cols; k += kUnpackedKc) {
      const Index depth = std::min(kUnpackedKc, a.cols - k);
      for (Index col = first; col < first + size; col += kNr<T>) {
        const Index cols = std::min(kNr<T>, first + size - col);
        const T* next_operand = b.at(k, std::min(col + 2 * kNr<T>, b.cols - cols));
        // Each tile prefetches one cache line of each row. This loop covers the remaining ones.
        for (Index offset = ceil_div(c.rows, kMr) * kCacheLineValues<T>; offset < kNr<T>;
             offset += kCacheLineValues<T>) {
          for (Index i = 0; i < depth; ++i)
            __builtin_prefetch(next_operand + i * b.row_stride + offset, 0, 2);
        }
        multiply_panel_chunk(c.col_range(col, cols), a.col_range(k, depth),
                             b.block(k, col, depth, cols), next_operand, b.row_stride,
                             get_chunk_update(update, k));
      }
    }
  });
}

template <class T, int Rows, int Cols>
void compute_dot_tile(Strided<double> c, Strided<const T> a, Strided<const T> b) {
  simd::Vec<T> accumulators[Rows][Cols] = {};
  for (Index k = 0; k < a.cols; k += simd::kLanes<T>) {
    TELM_UNROLL
    for (int col = 0; col < Cols; ++col) {
      const auto b_vector = simd::load(b.at(col) + k);
      TELM_UNROLL
      for (int r = 0; r < Rows; ++r) {
        accumulators[r][col] = simd::fma(simd::load(a.at(r) + k), b_vector, accumulators[r][col]);
      }
    }
  }
  TELM_UNROLL
  for (int r = 0; r < Rows; ++r) {
    TELM_UNROLL
    for (int col = 0; col < Cols; ++col) c(r, col) = simd::sum_lanes<T>(accumulators[r][col]);
  }
}

// kDotRows x kDotCols accumulators and their operands fit in the registers.
constexpr int kDotRows = simd::kRegisterCount / 8;

template <class T>
constexpr auto kDotKernels = []<int... Shape>(std::integer_sequence<int, Shape...>) {
  return std::array{&compute_dot_tile<T, Shape / kDotCols + 1, Shape % kDotCols + 1>...};
}(std::make_integer_sequence<int, kDotRows * kDotCols>{});

}  // namespace

template <class Out, class T>
void multiply(Strided<Out> c, Input<T> a, const Panels<T>& b, Update update) {
  const double flop_count = estimate_product_flops<T>(c.rows, c.cols, a.cols);
  if (b.panel_count() == 1) {
    multiply_by_one_panel<Out, T>(c, a, b.panel(0), update, 2 * flop_count);
    return;
  }
  const Index row_block_count = ceil_div(c.rows, kMc);
  parallel_for(row_block_count * ceil_div(b.panel_count(), kNcPanels), flop_count, [&](Index task) {
    const Index row = task % row_block_count * kMc;
    const Index rows = std::min(kMc, c.rows - row);
    const Index first = task / row_block_count * kNcPanels;
    for (Index index = first; index < std::min(first + kNcPanels, b.panel_count()); ++index) {
      const Strided<const T> panel = b.panel(index);
      const Index cols = std::min(kNr<T>, c.cols - index * kNr<T>);
      for (Index k = 0; k < a.cols || k == 0; k += kKc) {
        const Index depth = std::min(kKc, a.cols - k);
        multiply_panel_chunk(c.block(row, index * kNr<T>, rows, cols), a.block(row, k, rows, depth),
                             panel.row_range(k, depth), panel.at(k + depth), kNr<T>,
                             get_chunk_update(update, k));
      }
    }
  });
}

template <class Out, class T>
void multiply(Strided<Out> c, Input<T> a, Strided<const T> b, Update update) {
  if (c.rows == 0 || c.cols == 0) return;
  Index unpacked_cols = 0;
  if (c.rows <= kMaxUnpackedProductRows && b.col_stride == 1 && a.cols > 0) {
    unpacked_cols = c.cols / simd::kLanes<T> * simd::kLanes<T>;
    if (unpacked_cols > 0)
      multiply_unpacked(c.col_range(0, unpacked_cols), a, b.col_range(0, unpacked_cols), update);
  }
  if (unpacked_cols == c.cols) return;
  const Panels<T> packed(b.col_range(unpacked_cols, c.cols - unpacked_cols).transposed());
  multiply(c.col_range(unpacked_cols, c.cols - unpacked_cols), a, packed, update);
}

template <class T>
void dot_rows(Strided<double> c, Strided<const T> a, Input<T> b) {
  for (Index col = 0; col < b.rows; col += kDotCols) {
    const Index cols = std::min(Index{kDotCols}, b.rows - col);
    for (Index row = 0; row < a.rows; row += kDotRows) {
      const Index rows = std::min(Index{kDotRows}, a.rows - row);
      kDotKernels<T>[(rows - 1) * kDotCols + cols - 1](
          c.block(row, col, rows, cols), a.row_range(row, rows), b.row_range(col, cols));
    }
  }
}

template void multiply(Strided<float>, Input<float>, const Panels<float>&, Update);
template void multiply(Strided<double>, Input<float>, const Panels<float>&, Update);
template void multiply(Strided<double>, Input<double>, const Panels<double>&, Update);
template void multiply(Strided<float>, Input<float>, Strided<const float>, Update);
template void multiply(Strided<double>, Input<float>, Strided<const float>, Update);
template void multiply(Strided<double>, Input<double>, Strided<const double>, Update);
template void dot_rows(Strided<double>, Strided<const float>, Input<float>);
template void dot_rows(Strided<double>, Strided<const double>, Input<double>);

}  // namespace telm
