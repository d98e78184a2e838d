#include "linalg/symmetric.hpp"

#include "kernels/cholesky.hpp"
#include "kernels/gram.hpp"
#include "kernels/panel_cholesky.hpp"

namespace telm {

template <class T>
void compute_full_gram(Strided<T> gram, Input<T> operand) {
  update_gram(gram, operand, Update::assign);
  mirror_upper(gram);
  if (!map(gram).diagonal().allFinite()) {  // every entry of H contributes to the diagonal
    throw std::invalid_argument("H contains NaN or infinity, or its Gram matrix overflows");
  }
}

template <class T>
void solve_shifted(Strided<T> solutions, Input<T> gram, Input<T> rhs, double shift) {
  if (gram.row_stride == 1) gram = gram.transposed();  // symmetric, so read it by rows
  const Buffer<T> factor(gram.rows, gram.rows);
  parallel_for_ranges(gram.rows, kCheckedCopyTaskRows, estimate_pass_flops(gram.rows, gram.rows),
                      [&](Index first, Index count) {
                        const Strided<T> rows = factor.view().row_range(first, count);
                        copy_matrix(rows, gram.row_range(first, count));
                        if (!is_finite(map(rows)))
                          throw std::invalid_argument("G contains NaN or infinity");
                      });
  map(factor.view()).diagonal().array() += T(shift);
  const Buffer<T> rhs_rows(rhs.cols, rhs.rows);
  copy_matrix(rhs_rows.view(), rhs.transposed());
  if (!is_finite(map(rhs_rows.view()))) throw std::invalid_argument("R contains NaN or infinity");
  factor_cholesky(factor.view());
  solve_cholesky<T>(factor.view(), rhs_rows.view());
  if (!is_finite(map(rhs_rows.view()))) throw NotPositiveDefinite();
  copy_matrix(solutions, rhs_rows.view().transposed());
}

Matrix invert_spd(const Matrix& matrix) {
  const PanelCholesky<double> factor(matrix.rows(), [&](Strided<double> columns, Index first) {
    copy_matrix<double>(columns, matrix.block(0, first, columns.rows, columns.cols));
  });
  Matrix inverse_factor = Matrix::Zero(matrix.rows(), matrix.rows());
  factor.invert([&](Strided<const double> columns, Index first) {  // columns of U^-T
    copy_matrix<double>(inverse_factor.block(first, first, columns.cols, columns.rows),
                        columns.transposed());
  });
  return compute_gram(inverse_factor);  // G^-1 = U^-1 U^-T
}

template void compute_full_gram(Strided<float>, Input<float>);
template void compute_full_gram(Strided<double>, Input<double>);
template void solve_shifted(Strided<float>, Input<float>, Input<float>, double);
template void solve_shifted(Strided<double>, Input<double>, Input<double>, double);

}  // namespace telm
