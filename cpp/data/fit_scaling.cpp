#include "data/fit_scaling.hpp"

#include "data/defaults.hpp"

namespace telm {
namespace {

// The standard deviations, with a lower bound for almost constant columns: dividing by theirs would
// give very large values in a target domain where they vary.
Row compute_column_divisors(const ColumnStatistics& columns) {
  const auto& [mean, stddev, minimum, maximum] = columns;
  if (stddev.isZero(0)) return Row::Ones(mean.size());
  const double median_stddev = compute_positive_median(stddev);
  Row divisors = stddev;
  for (Index j = 0; j < divisors.size(); ++j) {
    const bool is_almost_constant =
        std::min(mean[j] - minimum[j], maximum[j] - mean[j]) <= kAlmostConstantStddevs * stddev[j];
    if (!is_almost_constant) continue;
    const bool is_indicator = minimum[j] == 0 && maximum[j] == 1;
    divisors[j] = std::max(stddev[j], is_indicator ? kMinIndicatorStddev : median_stddev);
  }
  return divisors;
}

}  // namespace

Scaling fit_scaling(ScalingMethod method, const ColumnStatistics& columns) {
  check_range(columns);
  Row scale = Row::Ones(columns.mean.size());
  if (method == ScalingMethod::standard) scale = compute_column_divisors(columns).cwiseInverse();
  // Dividing by this gives the scaled rows a mean squared norm of 1.
  double rms_norm = columns.stddev.cwiseProduct(scale).norm();
  if (!(rms_norm > (method == ScalingMethod::hellinger ? 1e-14 : 0))) {
    // All the normalized rows are equal.
    rms_norm = columns.mean.isZero(0) ? 1 : columns.mean.cwiseAbs().maxCoeff();
  }
  return {.norm = get_row_norm(method), .center = columns.mean, .scale = scale / rms_norm};
}

Scaling ignore_constant_columns(Scaling scaling, const ColumnStatistics& columns) {
  const auto is_varying = columns.maximum.array() > columns.minimum.array();
  const auto has_zero_minimum = columns.minimum.array() == 0;
  if (!is_varying.any()) return scaling;
  const bool has_rare_features = 2 * (is_varying && has_zero_minimum).count() > is_varying.count();
  for (Index j = 0; j < scaling.scale.size(); ++j) {
    if (!is_varying[j] && !(has_rare_features && has_zero_minimum[j])) scaling.scale[j] = 0;
  }
  return scaling;
}

Scaling fit_scaling(ScalingMethod method, const Dataset& data) {
  const RowNorm norm = get_row_norm(method);
  if (method == ScalingMethod::none || method == ScalingMethod::l2) {
    const Index feature_count = data.features.cols;
    return {.norm = norm, .center = Row::Zero(feature_count), .scale = Row::Ones(feature_count)};
  }
  return fit_scaling(method,
                     compute_column_statistics(data.features, norm, data.labels.sample_weight));
}

}  // namespace telm
