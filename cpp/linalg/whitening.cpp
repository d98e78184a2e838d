#include "linalg/whitening.hpp"

namespace telm {

Matrix compute_whitening_matrix(const Matrix& gram, const Column& squared_norms) {
  const Index count = gram.rows();
  const Column scales = divide_or_zero(Column::Ones(count), squared_norms.cwiseMax(0).cwiseSqrt());
  // Row j has the inner products of vector j's residual with all the normalized vectors, and then
  // the residual's coefficients in the original vectors.
  Matrix residuals = Matrix::Zero(count, 2 * count);
  residuals.leftCols(count) = scales.asDiagonal() * gram * scales.asDiagonal();
  residuals.rightCols(count).diagonal() = scales;
  Row residual_squared_norms = residuals.diagonal();
  Matrix basis(count, 2 * count);
  Index rank = 0;
  for (Index pivot = 0, applied_count = 0; rank < count; ++rank) {
    const double pivot_norm = std::sqrt(residual_squared_norms.maxCoeff(&pivot));
    if (!(pivot_norm > kRankTolerance)) break;
    if (rank - applied_count == kWhiteningBatchSize) {
      const auto batch = basis.middleRows(applied_count, kWhiteningBatchSize);
      multiply<double, double>(residuals, batch.leftCols(count).transpose(), batch,
                               Update::subtract);
      applied_count = rank;
    }
    auto row = basis.row(rank);
    row = residuals.row(pivot);
    for (Index k = applied_count; k < rank; ++k) row -= basis(k, pivot) * basis.row(k);
    row /= pivot_norm;
    residual_squared_norms -= row.head(count).cwiseAbs2();
    residual_squared_norms[pivot] = 0;
  }
  return basis.topRightCorner(rank, count);
}

}  // namespace telm
