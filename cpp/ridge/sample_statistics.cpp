#include "ridge/sample_statistics.hpp"

namespace telm {
namespace {

Row compute_mid_range(const Matrix& rows) {
  Row minimum = rows.row(0);
  Row maximum = minimum;
  for (const auto& row : rows.rowwise()) {
    minimum = minimum.cwiseMin(row);
    maximum = maximum.cwiseMax(row);
  }
  return (minimum + maximum) / 2;
}

template <class T>
SampleStatistics compute_sample_statistics_as(const Design& design, const SampleOptions& options) {
  const std::vector<Index> indices =
      sample_stratified_indices(design.shape().row_count, options.row_count);
  const Buffer<T> features(Index(indices.size()), design.shape().feature_count);
  const RowMetadata metadata = read_rows(design, indices, features.view(), [](auto&&...) {});
  Matrix rows = map(features.view()).template cast<double>();

  const double total_weight = metadata.sample_weight.sum();
  Shift shift{.features = Row::Zero(rows.cols()), .y = Row::Zero(metadata.y.cols())};
  for (Index i = 0; i < rows.rows(); ++i) {
    const double fraction =
        total_weight > 0 ? metadata.sample_weight[i] / total_weight : 1 / double(rows.rows());
    shift.features += fraction * rows.row(i);
    shift.y += fraction * metadata.y.row(i);
  }
  if (options.use_mid_range) shift.features = compute_mid_range(rows);
  shift.features = shift.features.cast<T>().template cast<double>();
  rows.rowwise() -= shift.features;
  return {.shift = std::move(shift),
          .rms = rows.norm() / std::sqrt(double(rows.size())),
          .max_abs = rows.cwiseAbs().maxCoeff(),
          .rounding_error = metadata.rounding_error.mean(),
          .mean_sample_weight = metadata.sample_weight.mean()};
}

}  // namespace

SampleStatistics compute_sample_statistics(const Design& design, const SampleOptions& options) {
  return options.precision == RowPrecision::float32
             ? compute_sample_statistics_as<float>(design, options)
             : compute_sample_statistics_as<double>(design, options);
}

}  // namespace telm
