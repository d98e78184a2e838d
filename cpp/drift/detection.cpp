#include "drift/detection.hpp"

#include "drift/defaults.hpp"
#include "linalg/whitening.hpp"
#include "selection/defaults.hpp"

namespace telm {

DriftMeasure measure_drift(const SourceStatistics& source,
                           const PriorStandardization& standardization, const Matrix& activations) {
  const Matrix cross_moment = source.moments.cross_moment * standardization.node_scale.asDiagonal();
  const Matrix gram = compute_gram(cross_moment);
  const Matrix basis = matmul(compute_whitening_matrix(gram, gram.diagonal()), cross_moment);
  const Matrix projected = activations - matmul(matmul(activations, basis.transpose()), basis);
  const Row mean = compute_mean_row(projected);
  const auto row_count = double(projected.rows());
  const double variance = (projected.rowwise() - mean).squaredNorm() / row_count;
  const double source_row_count =
      source.feature_statistics ? source.feature_statistics->row_count : double(kSearchRows);
  return {.ratio = mean.squaredNorm() / (variance + kMinProjectedVariance),
          .sampling_bound = kSamplingVarianceMultiple * (1 / row_count + 1 / source_row_count)};
}

}  // namespace telm
