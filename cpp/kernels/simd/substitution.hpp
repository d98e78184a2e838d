// One step of forward substitution for L x = b, on the register tile. Unlike a product with an
// inverted block, substitution is backward stable.
#pragma once

#include "kernels/simd/tile.hpp"

namespace telm {

// Solves the next `Rows` rows of x in place: x_i = (b_i - sum over j < i of L_ij x_j) / L_ii.
// row_panel is those rows of L, up to and including the diagonal; the earlier rows of x are solved.
// get_inverse_pivot(r, numerator) returns 1 / L_ii for the r-th of the new rows.
template <int Rows, int Vectors, class T, class GetInversePivot>
TELM_INLINE void substitute_rows(Strided<const T> row_panel, Strided<T> x,
                                 const GetInversePivot& get_inverse_pivot) {
  const Index first = row_panel.cols - Rows;
  simd::Vec<T> accumulators[Rows][Vectors];
  accumulate_tile<FloatLanes<T>>(accumulators, {.depth = first,
                                                .a = row_panel.data,
                                                .a_row_stride = row_panel.row_stride,
                                                .a_depth_stride = row_panel.col_stride,
                                                .b = x.data,
                                                .b_depth_stride = x.row_stride,
                                                .prefetch_ptr = x.data,
                                                .prefetch_stride = 0});
  TELM_UNROLL
  for (int r = 0; r < Rows; ++r) {
    T* x_row = x.at(first + r);
    TELM_UNROLL
    for (Index v = 0; v < Vectors; ++v) {
      accumulators[r][v] = simd::load(x_row + v * simd::kLanes<T>) - accumulators[r][v];
    }
    const T inverse_pivot = get_inverse_pivot(r, accumulators[r]);
    TELM_UNROLL
    for (Index v = 0; v < Vectors; ++v) {
      accumulators[r][v] *= inverse_pivot;
      simd::store(x_row + v * simd::kLanes<T>, accumulators[r][v]);
    }
    TELM_UNROLL
    for (int later_row = r + 1; later_row < Rows; ++later_row) {
      const auto coefficient = simd::broadcast(row_panel(later_row, first + r));
      TELM_UNROLL
      for (int v = 0; v < Vectors; ++v) {
        accumulators[later_row][v] =
            simd::fma(coefficient, accumulators[r][v], accumulators[later_row][v]);
      }
    }
  }
}

}  // namespace telm
