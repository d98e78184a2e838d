#include "kernels/panels.hpp"

#include <algorithm>

#include "kernels/simd/tile.hpp"

namespace telm {
namespace {

template <class T>
void copy_row_major(Strided<T> destination, Strided<const T> source) {
  constexpr Index kLanes = simd::kLanes<T>;
  const Index vector_cols = source.cols / kLanes * kLanes;
  const Index tail_cols = source.cols - vector_cols;
  for (Index row = 0; row < source.rows; ++row) {
    const T* prefetch_ptr = source.at(std::min(row + kCopyPrefetchRows, source.rows - 1));
    for (Index col = 0; col < vector_cols; col += kLanes) {
      __builtin_prefetch(prefetch_ptr + col);
      simd::store(destination.at(row) + col, simd::load(source.at(row) + col));
    }
    if (tail_cols == 0) continue;
    simd::store_first(destination.at(row) + vector_cols,
                      simd::load_first(source.at(row) + vector_cols, tail_cols), tail_cols);
  }
}

template <class T>
TELM_INLINE void transpose_block(Strided<T> destination, Strided<const T> source) {
  simd::Vec<T> vectors[simd::kLanes<T>];
  TELM_UNROLL
  for (int i = 0; i < simd::kLanes<T>; ++i) {
    vectors[i] = i < source.cols ? simd::load_first(source.at(0, i), source.rows) : simd::Vec<T>{};
  }
  simd::transpose<T>(vectors);
  TELM_UNROLL
  for (int i = 0; i < simd::kLanes<T>; ++i) {
    if (i < source.rows) simd::store_first(destination.at(i), vectors[i], source.cols);
  }
}

template <class T>
void copy_column_major(Strided<T> destination, Strided<const T> source) {
  constexpr Index kLanes = simd::kLanes<T>;
  for (Index col = 0; col < source.cols; col += kLanes) {
    const Index cols = std::min(kLanes, source.cols - col);
    for (Index row = 0; row < source.rows; row += kLanes) {
      const Index rows = std::min(kLanes, source.rows - row);
      const Strided<T> block = destination.block(row, col, rows, cols);
      if (rows == kLanes && cols == kLanes) {  // with constant sizes, the checks compile away
        transpose_block(block, source.block(row, col, kLanes, kLanes));
      } else {
        transpose_block(block, source.block(row, col, rows, cols));
      }
    }
  }
}

}  // namespace

template <class T>
void copy_matrix(Strided<T> destination, Input<T> source) {
  if (source.col_stride == 1) return copy_row_major(destination, source);
  if (source.row_stride == 1) return copy_column_major(destination, source);
  for (Index row = 0; row < source.rows; ++row) {
    for (Index col = 0; col < source.cols; ++col) destination(row, col) = source(row, col);
  }
}

template <class T>
void clear_padding(Strided<T> rows) {
  const Index padded_cols = round_up(rows.cols, kCacheLineValues<T>);
  for (Index col = rows.cols; col < padded_cols; col += simd::kLanes<T>) {
    const Index count = std::min(Index{simd::kLanes<T>}, padded_cols - col);
    for (Index i = 0; i < rows.rows; ++i)
      simd::store_first(rows.at(i) + col, simd::Vec<T>{}, count);
  }
}

template <class T>
void pack_panel(Strided<T> panel, Input<T> operand) {
  if (operand.rows < panel.cols) std::fill_n(panel.data, operand.cols * panel.cols, T{0});
  copy_matrix(panel, operand.transposed());
}

template <class T>
Index Panels<T>::width() {
  return kNr<T>;
}

template <class T>
Panels<T>::Panels(Index row_count, Index depth, Index stride)
    : row_count_(row_count),
      depth_(depth),
      stride_(stride),
      storage_(
          allocate_storage(std::size_t(panel_count() * stride) * std::size_t(depth) * sizeof(T))) {}

template <class T>
Panels<T>::Panels(Index row_count, Index depth) : Panels(row_count, depth, width()) {}

template <class T>
Panels<T>::Panels(Strided<const T> operand, bool is_full_width)
    : Panels(operand.rows, operand.cols,
             is_full_width ? width() : std::min(width(), round_up(operand.rows, simd::kLanes<T>))) {
  parallel_for_ranges(row_count_, width(), estimate_pass_flops(row_count_, depth_),
                      [&](Index first, Index size) {
                        pack_panel(panel(first / width()), operand.row_range(first, size));
                      });
}

template class Panels<float>;
template class Panels<double>;
template void clear_padding(Strided<float>);
template void clear_padding(Strided<double>);
template void pack_panel(Strided<float>, Input<float>);
template void pack_panel(Strided<double>, Input<double>);
template void copy_matrix(Strided<float>, Input<float>);
template void copy_matrix(Strided<double>, Input<double>);

}  // namespace telm
