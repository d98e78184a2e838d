#include "kernels/cholesky.hpp"

#include <algorithm>
#include <cmath>

#include "kernels/gram.hpp"
#include "kernels/panel_cholesky.hpp"
#include "kernels/product.hpp"
#include "kernels/simd/substitution.hpp"

namespace telm {
namespace {

// panel = lower^-1 panel, on the first `cols` columns.
template <class T>
void substitute_panel(Strided<const T> lower, Strided<T> panel, Index cols) {
  with_vector_count<T>(cols, [&]<int Vectors>() {
    Index row = 0;
    const auto solve_rows = [&]<int Rows>() {
      for (; row + Rows <= lower.rows; row += Rows) {
        substitute_rows<Rows, Vectors>(
            lower.block(row, 0, Rows, row + Rows), panel,
            [&](int r, const auto& /*values*/) { return 1 / lower(row + r, row + r); });
      }
    };
    solve_rows.template operator()<simd::kMr>();
    solve_rows.template operator()<1>();
  });
}

// Returns `upper`. Without the prefetch, substitution would stall on each of its cache lines.
template <class T>
Strided<const T> prefetch_triangle(Strided<const T> upper) {
  for (Index row = 0; row < upper.rows; ++row) {
    prefetch(upper.block(row, row, 1, upper.cols - row));
  }
  return upper;
}

// Replaces each row b of `rhs` by triangle^-1 b, and also returns the solutions packed.
template <class T>
Panels<T> solve_triangular_block(Strided<const T> triangle, Strided<T> rhs, bool is_upper) {
  Panels<T> solutions(rhs.rows, rhs.cols);
  const Index last = triangle.rows - 1;
  const double flop_count = double(rhs.rows) * double(rhs.cols) * double(rhs.cols + 64);
  parallel_for_ranges(rhs.rows, kNr<T>, flop_count, [&](Index first, Index size) {
    const Strided<T> panel = solutions.panel(first / kNr<T>);
    const Strided<T> rhs_rows = rhs.row_range(first, size);
    pack_panel(panel, rhs_rows);
    if (is_upper) {  // with both indices reversed, an upper triangle is a lower one
      substitute_panel<T>(
          {triangle.at(last, last), last + 1, last + 1, -triangle.row_stride, -triangle.col_stride},
          {panel.at(last), panel.rows, panel.cols, -panel.row_stride}, size);
    } else {
      substitute_panel(triangle, panel, size);
    }
    if (rhs_rows.col_stride == 1) {
      copy_matrix(rhs_rows, panel.col_range(0, size).transposed());
    } else {
      copy_matrix(rhs_rows.transposed(), panel.col_range(0, size));
    }
  });
  return solutions;
}

double compute_absolute_trace(Strided<const float> matrix) {
  double trace = 0;
  for (Index i = 0; i < matrix.rows; ++i) trace += std::abs(matrix(i, i));
  return trace;
}

template <class T>
void factor_in_panels(Strided<T> gram) {
  PanelCholesky<T>(gram.rows, [&](Strided<T> columns, Index first) {
    copy_matrix(columns, gram.block(0, first, first, columns.cols));
    for (Index i = 0; i < columns.cols; ++i) {
      std::copy_n(gram.at(first + i, first + i), columns.cols - i, columns.at(first + i, i));
    }
  }).write_to(gram);
}

}  // namespace

// Right-looking, with lookahead: U12 = U11^-T G12, then G22 -= U12^T U12. The next diagonal block
// is factored while the other threads still update G22, so only the first one is serial.
template <class T>
void factor_cholesky(Strided<T> gram, double max_quantized_trace) {
  const Index size = gram.rows;
  if (size <= kMaxUnblockedCholeskySize) {
    factor_in_panels(gram);
    return;
  }
  const Index block_size = size > kMaxHalfBlockCholeskySize ? kGramBlockSize : kGramBlockSize / 2;
  [[maybe_unused]] const bool may_quantize =
      max_quantized_trace > 0 && block_size == kGramBlockSize && has_quantizer(Arithmetic::int12);
  const auto get_diagonal_block = [&](Index first) {
    const Index order = std::min(block_size, size - first);
    return gram.block(first, first, order, order);
  };
  factor_in_panels(get_diagonal_block(0));
  for (Index first = 0, next = block_size; next < size; first = next, next += block_size) {
    const Index trailing_size = size - next;
    const Strided<T> row_panel = gram.block(first, next, block_size, trailing_size).transposed();
    const Strided<T> trailing = gram.block(next, next, trailing_size, trailing_size);
    const Panels<T> packed_row_panel =
        solve_triangular_block<T>(get_diagonal_block(first).transposed(), row_panel, false);
    const auto factor_next = [&] { factor_in_panels(get_diagonal_block(next)); };
    if constexpr (std::is_same_v<T, float>) {
      if (may_quantize && compute_absolute_trace(trailing) < max_quantized_trace) {
        update_quantized_gram(trailing, row_panel, Update::subtract, Arithmetic::int12,
                              factor_next);
        continue;
      }
    }
    update_gram(trailing, packed_row_panel, Update::subtract, factor_next);
  }
}

template <class T>
void solve_forward(Input<T> factor, Strided<T> rhs) {
  const Index size = factor.rows;
  for (Index first = 0; first < size; first += kTriangularSolveBlockSize) {
    const Index order = std::min(kTriangularSolveBlockSize, size - first);
    const Index next = first + order;
    solve_triangular_block(prefetch_triangle(factor.block(first, first, order, order)).transposed(),
                           rhs.col_range(first, order), false);
    multiply(rhs.col_range(next, size - next), rhs.col_range(first, order),
             factor.block(first, next, order, size - next), Update::subtract);
  }
}

template <class T>
void solve_cholesky(Input<T> factor, Strided<T> rhs) {
  solve_forward(factor, rhs);
  // Back substitution works on rhs^T, so that it too reads the factor along its rows.
  const Index size = factor.rows;
  const Buffer<T> storage(size, rhs.rows);
  const Strided<T> columns = storage.view();
  copy_matrix(columns, rhs.transposed());
  for (Index first = (size - 1) / kTriangularSolveBlockSize * kTriangularSolveBlockSize; first >= 0;
       first -= kTriangularSolveBlockSize) {
    const Index order = std::min(kTriangularSolveBlockSize, size - first);
    const Panels<T> solutions =
        solve_triangular_block(prefetch_triangle(factor.block(first, first, order, order)),
                               columns.row_range(first, order).transposed(), true);
    multiply(columns.row_range(0, first), factor.block(0, first, first, order), solutions,
             Update::subtract);
  }
  copy_matrix(rhs, columns.transposed());
}

template void factor_cholesky(Strided<float>, double);
template void factor_cholesky(Strided<double>, double);
template void solve_forward(Input<float>, Strided<float>);
template void solve_forward(Input<double>, Strided<double>);
template void solve_cholesky(Input<float>, Strided<float>);
template void solve_cholesky(Input<double>, Strided<double>);

}  // namespace telm
