#include "source/feature_statistics.hpp"

#include "data/row_iteration.hpp"
#include "linalg/whitening.hpp"
#include "ridge/ridge.hpp"
#include "source/defaults.hpp"

namespace telm {

std::pair<Matrix, Column> compute_stratum_offsets(const Dataset& data, RowNorm norm,
                                                  const Row& center) {
  const Labels& labels = data.labels;
  Matrix offsets = Matrix::Zero(labels.stratum_count(), data.features.cols);
  Column stratum_weights = Column::Zero(labels.stratum_count());
  visit_rows(data.features, norm, [&](Index i, const AddRow& add_row) {
    stratum_weights[labels.get_stratum(i)] += labels.get_sample_weight(i);
    add_row(offsets.row(labels.get_stratum(i)).data(), labels.get_sample_weight(i));
  });
  for (Index c = 0; c < stratum_weights.size(); ++c) {
    if (stratum_weights[c] > 0) offsets.row(c) = offsets.row(c) / stratum_weights[c] - center;
  }
  return {std::move(offsets), std::move(stratum_weights)};
}

Column normalize_sample_weights(const Dataset& data) {
  const Column sample_weight = data.get_sample_weights();
  return sample_weight / sample_weight.sum();
}

FeatureStatistics compute_feature_statistics(const Dataset& data, RowNorm norm,
                                             const ColumnStatistics& columns) {
  const Index output_count = data.labels.output_count;
  const Column normalized_weights = normalize_sample_weights(data);
  FeatureStatistics statistics{.mean = columns.mean,
                               .stddev = columns.stddev,
                               .slopes = Matrix(0, data.features.cols),
                               .y_mean = Row::Zero(output_count),
                               .row_count = 1 / normalized_weights.squaredNorm()};
  if (output_count * data.features.cols > kMaxSlopeCount) return statistics;
  if (data.labels.is_classification()) {
    statistics.slopes = compute_stratum_offsets(data, norm, statistics.mean).first;
    return statistics;
  }
  // slopes = Cov(y, y)^+ Cov(y, x).
  const auto y = data.y();
  statistics.y_mean = compute_weighted_mean(y, normalized_weights);
  const Matrix centered_y = y.rowwise() - statistics.y_mean;
  const Matrix weighted_y = normalized_weights.asDiagonal() * centered_y;
  Matrix cross_covariance = Matrix::Zero(output_count, data.features.cols);
  visit_rows(data.features, norm, [&](Index i, const AddRow& add_row) {
    for (Index c = 0; c < output_count; ++c)
      add_row(cross_covariance.row(c).data(), weighted_y(i, c));
  });
  // The columns of weighted_y sum to zero only up to rounding, which a large mean would amplify.
  cross_covariance -= matmul(Matrix(weighted_y.colwise().sum().transpose()), statistics.mean);
  const Matrix y_covariance = matmul(weighted_y.transpose(), centered_y);
  Column variances = y_covariance.diagonal();
  for (Index c = 0; c < output_count; ++c) {
    if (!has_output_variance(variances[c], statistics.y_mean[c])) variances[c] = 0;
  }
  const Matrix whitening = compute_whitening_matrix(y_covariance, variances);
  statistics.slopes = matmul(whitening.transpose(), matmul(whitening, cross_covariance));
  return statistics;
}

}  // namespace telm
