#include "kernels/panel_cholesky.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "kernels/cholesky.hpp"
#include "kernels/simd/substitution.hpp"

namespace telm {
namespace {

// The offset of a panel in the storage. Panel i has (i + 1) nr rows of nr values.
template <class T>
Index get_panel_offset(Index index) {
  return index * (index + 1) / 2 * kNr<T> * kNr<T>;
}

// The rows [row, row + mr) of U^T, from the column `first` to the diagonal, as a view of `panel`.
template <class T>
TELM_INLINE Strided<const T> get_row_panel(const T* panel, Index first, Index row) {
  return {panel + first * kNr<T> + row % kNr<T>, simd::kMr, row + simd::kMr - first, 1, kNr<T>};
}

}  // namespace

template <class T>
PanelCholesky<T>::PanelCholesky(Index size, const Fill& fill)
    : size_(size),
      padded_size_(round_up(size, simd::kMr)),
      panels_(allocate_storage(get_panel_offset<T>(ceil_div(size, kNr<T>)) * sizeof(T))),
      inverse_pivots_(1, padded_size_) {
  for (Index first = 0; first < size; first += kNr<T>) {
    const Strided<T> panel = get_panel(first);
    const Index count = std::min(kNr<T>, size - first);
    std::fill(panel.at(count < kNr<T> ? 0 : first), panel.at(panel.rows), T{0});
    fill(panel.block(0, 0, first + count, count), first);
    for (Index i = count; i < kNr<T>; ++i) panel(first + i, i) = 1;
    substitute_panel(panel.col_range(0, count), 0, first);
    factor_diagonal_block(panel.col_range(0, std::min(kNr<T>, padded_size_ - first)), first);
  }
}

template <class T>
Strided<T> PanelCholesky<T>::get_panel(Index column) const {
  const Index index = column / kNr<T>;
  return {static_cast<T*>(panels_.get()) + get_panel_offset<T>(index), (index + 1) * kNr<T>, kNr<T>,
          kNr<T>};
}

template <class T>
void PanelCholesky<T>::substitute_panel(Strided<T> x, Index first, Index last) const {
  with_vector_count<T>(x.cols, [&]<int Vectors>() {
    for (Index row = first; row < last; row += simd::kMr) {
      const T* inverse_pivots = inverse_pivots_.view().at(0, row);
      substitute_rows<simd::kMr, Vectors>(
          get_row_panel(get_panel(row).data, first, row),
          Strided<T>(x.data, x.rows, x.cols, kNr<T>),
          [&](int r, const auto& /*values*/) { return inverse_pivots[r]; });
    }
  });
}

// Substitution with the panel itself as the triangle. Each pivot U_ii^2 is the diagonal entry of
// the numerator, G_ii - sum over j < i of U_ji^2.
template <class T>
void PanelCholesky<T>::factor_diagonal_block(Strided<T> panel, Index first) {
  bool is_definite = true;
  with_vector_count<T>(panel.cols, [&]<int Vectors>() {
    for (Index row = first; row < first + panel.cols; row += simd::kMr) {
      substitute_rows<simd::kMr, Vectors>(
          get_row_panel(panel.data, 0, row), panel, [&](int r, const auto& values) {
            for (Index v = 0; v < Vectors; ++v) {
              simd::store(panel.at(row + r, v * simd::kLanes<T>), values[v]);
            }
            const T pivot = panel(row + r, row + r - first);
            is_definite &= pivot > 0 && pivot <= std::numeric_limits<T>::max();
            return inverse_pivots_.view()(0, row + r) = 1 / std::sqrt(pivot);
          });
    }
  });
  if (!is_definite) throw NotPositiveDefinite();
}

template <class T>
void PanelCholesky<T>::write_to(Strided<T> upper) const {
  for (Index first = 0; first < size_; first += kNr<T>) {
    const Index count = std::min(kNr<T>, size_ - first);
    copy_matrix(upper.col_range(first, count), get_panel(first).block(0, 0, first + count, count));
  }
}

template <class T>
template <class Load>
void PanelCholesky<T>::solve_panels(Index count, bool is_triangular, const Load& load,
                                    const Visit& visit) const {
  const double flop_count = double(count * size_) * double(size_) * (is_triangular ? 0.4 : 1);
  parallel_for_ranges(count, kNr<T>, flop_count, [&](Index first, Index cols) {
    const Index first_row = is_triangular ? first : 0;
    const Panels<T> storage(kNr<T>, padded_size_ - first_row);
    const Strided<T> x = storage.panel(0);
    std::fill(x.data, x.at(x.rows), T{0});
    load(x, first, cols);
    substitute_panel(x.col_range(0, cols), first_row, padded_size_);
    visit(x.block(0, 0, size_ - first_row, cols), first);
  });
}

template <class T>
void PanelCholesky<T>::solve_forward(Strided<const T> rhs, const Visit& visit) const {
  const auto load = [&](Strided<T> x, Index first, Index cols) {
    copy_matrix(x, rhs.row_range(first, cols).transposed());
  };
  solve_panels(rhs.rows, false, load, visit);
}

template <class T>
void PanelCholesky<T>::invert(const Visit& visit) const {
  const auto load = [](Strided<T> x, Index /*first*/, Index cols) {
    for (Index i = 0; i < cols; ++i) x(i, i) = 1;
  };
  solve_panels(size_, true, load, visit);
}

template class PanelCholesky<float>;
template class PanelCholesky<double>;

}  // namespace telm
