// Eigen types for everything outside the kernels. Right-hand sides and output weights are stored
// one per ROW, so that each is contiguous.
#pragma once

#include <algorithm>
#include <vector>

#include "kernels/gram.hpp"
#include "kernels/product.hpp"
#include "linalg/defaults.hpp"
#include "linalg/eigen.hpp"

namespace telm {

template <class T>
using MatrixOf = Eigen::Matrix<T, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
template <class T>
using RowOf = Eigen::Matrix<T, 1, Eigen::Dynamic>;
using Matrix = MatrixOf<double>;
using Row = RowOf<double>;
using Column = Eigen::VectorXd;

// The root mean square relative error of one float operation.
constexpr double kFloatUnitRoundoff = 2.6e-8;

// Eigen's view of a matrix with contiguous rows.
template <class T>
auto map(Strided<T> view) {
  using Dense = MatrixOf<std::remove_const_t<T>>;
  using Mapped = std::conditional_t<std::is_const_v<T>, const Dense, Dense>;
  return Eigen::Map<Mapped, 0, Eigen::OuterStride<>>(view.data, view.rows, view.cols,
                                                     Eigen::OuterStride<>(view.row_stride));
}

// A copy of `values` in the type T, with each row zero-padded to whole cache lines.
template <class T, class Dense>
Buffer<T> make_padded_buffer(const Dense& values) {
  Buffer<T> buffer(values.rows(), values.cols());
  map(buffer.view()) = values.template cast<T>();
  clear_padding(buffer.view());
  return buffer;
}

// 0 * x is NaN for a non-finite x. Unlike Eigen's allFinite, this has no branch.
template <class Dense>
bool is_finite(const Dense& dense) {
  return (dense.array() * 0).sum() == 0;
}

inline Matrix matmul(Input<double> a, Input<double> b) {
  Matrix result(a.rows, b.cols);
  multiply<double, double>(result, a, b);
  return result;
}

inline Matrix matmul(Input<double> a, const Panels<double>& b) {
  Matrix result(a.rows, b.row_count());
  multiply<double, double>(result, a, b);
  return result;
}

inline void copy_in_parallel(Strided<double> destination, Input<double> source) {
  parallel_for_ranges(source.rows, kCopyTaskRows, estimate_pass_flops(source.rows, source.cols),
                      [&](Index first, Index count) {
                        copy_matrix(destination.row_range(first, count),
                                    source.row_range(first, count));
                      });
}

inline Matrix transpose(Input<double> matrix) {
  Matrix result(matrix.cols, matrix.rows);
  copy_matrix<double>(result, matrix.transposed());
  return result;
}

inline Row compute_mean_row(Strided<const double> rows) {
  return matmul(Row(Row::Constant(rows.rows, 1 / double(rows.rows))), rows);
}

inline Row compute_weighted_mean(Input<double> rows, const Column& weights) {
  return matmul(Row(weights / weights.sum()), rows);
}

// operand operand^T, with both triangles.
inline Matrix compute_gram(Input<double> operand) {
  Matrix gram = Matrix::Zero(operand.rows, operand.rows);
  if (operand.rows == 0 || operand.cols == 0) return gram;
  update_gram<double>(gram, operand, Update::assign);
  mirror_upper<double>(gram);
  return gram;
}

// The dot product of each row of a with the same row of b.
inline Column compute_row_dots(const Eigen::Ref<const Matrix>& a,
                               const Eigen::Ref<const Matrix>& b) {
  return a.cwiseProduct(b).rowwise().sum();
}

// For each row i, the sum over j of coefficients_ij^2 squared_norms_j: the squared norm that a
// linear combination of vectors would have without cancellation.
inline Column sum_squared_terms(const Matrix& coefficients, const Row& squared_norms) {
  return (coefficients.array().square().rowwise() * squared_norms.array()).rowwise().sum();
}

// a / b, and 0 where b is not positive.
inline Column divide_or_zero(const Column& a, const Column& b) {
  return (b.array() > 0).select(a.array() / b.array(), 0.0);
}

// The median of the positive values, or 0 if there are none.
inline double compute_positive_median(const Row& values) {
  std::vector<double> positives;
  std::copy_if(values.begin(), values.end(), std::back_inserter(positives),
               [](double value) { return value > 0; });
  if (positives.empty()) return 0;
  const auto middle = positives.begin() + std::ssize(positives) / 2;
  std::ranges::nth_element(positives, middle);
  return positives.size() % 2 == 1 ? *middle
                                   : (*middle + *std::max_element(positives.begin(), middle)) / 2;
}

// Rows in the type T, each divided by a power of two so that float can represent any magnitude.
template <class T>
struct ScaledRows {
  MatrixOf<T> rows;
  Column scales;

  explicit ScaledRows(const Matrix& unscaled)
      : rows(unscaled.rows(), unscaled.cols()), scales(unscaled.rows()) {
    for (Index i = 0; i < unscaled.rows(); ++i) {
      const double max_magnitude =
          std::is_same_v<T, float> ? unscaled.row(i).cwiseAbs().maxCoeff() : 1;
      scales[i] = max_magnitude > 1e-300 ? std::ldexp(1.0, std::ilogb(max_magnitude)) : 1;
      rows.row(i) = (unscaled.row(i) * (1 / scales[i])).template cast<T>();
    }
  }
};

}  // namespace telm
