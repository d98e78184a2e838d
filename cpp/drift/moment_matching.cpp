#include "drift/moment_matching.hpp"

#include "data/column_statistics.hpp"
#include "drift/defaults.hpp"
#include "linalg/whitening.hpp"

namespace telm {
namespace {

ColumnStatistics compute_pooled_statistics(std::span<const Dataset> datasets, RowNorm norm) {
  ColumnStatistics pooled = compute_column_statistics(datasets[0].features, norm, nullptr);
  auto row_count = double(datasets[0].row_count());
  for (const Dataset& dataset : datasets.subspan(1)) {
    const ColumnStatistics added = compute_column_statistics(dataset.features, norm, nullptr);
    row_count += double(dataset.row_count());
    const double fraction = double(dataset.row_count()) / row_count;
    const Row delta = added.mean - pooled.mean;
    pooled.stddev = ((1 - fraction) * (pooled.stddev.cwiseAbs2() + fraction * delta.cwiseAbs2()) +
                     fraction * added.stddev.cwiseAbs2())
                        .cwiseSqrt();
    pooled.mean += fraction * delta;
    pooled.minimum = pooled.minimum.cwiseMin(added.minimum);
    pooled.maximum = pooled.maximum.cwiseMax(added.maximum);
  }
  return pooled;
}

ColumnStatistics compute_robust_statistics(std::span<const Dataset> datasets, RowNorm norm) {
  ColumnStatistics pooled = compute_pooled_statistics(datasets, norm);
  if (norm != RowNorm::none) return pooled;  // a normalized value is at most 1
  const auto& largest = *std::ranges::max_element(datasets, {}, &Dataset::row_count);
  return trim_column_outliers(std::move(pooled), largest.subsample(kMaxTrimmingRows).features);
}

}  // namespace

MomentCorrection estimate_moment_correction(const Scaling& scaling, const FeatureStatistics& source,
                                            std::span<const Dataset> datasets) {
  const ColumnStatistics target = compute_robust_statistics(datasets, scaling.norm);
  MomentCorrection correction{.mean_shift = target.mean - source.mean,
                              .moderate_log_gains = Row::Zero(target.mean.size()),
                              .extreme_log_gains = Row::Zero(target.mean.size())};
  const Row source_variance = source.stddev.cwiseProduct(scaling.scale).cwiseAbs2();
  const Row target_variance = target.stddev.cwiseProduct(scaling.scale).cwiseAbs2();
  const double source_median = compute_positive_median(source_variance);
  const double target_median = compute_positive_median(target_variance);
  if (source_median == 0 || target_median == 0 || !is_finite(target_variance)) return correction;

  const double median_log_gain = (std::log(source_median) - std::log(target_median)) / 2;
  const double common = std::abs(median_log_gain) > kExtremeLogGain ? median_log_gain : 0;
  const double epsilon = kRelativeStdFloor * kRelativeStdFloor * source_median;
  const Row log_gains = ((source_variance.array() + epsilon) /
                         (std::exp(2 * common) * target_variance.array() + epsilon))
                            .log() /
                        2;
  const Row extreme = (log_gains.array() < -kExtremeLogGain).select(log_gains, 0.0);
  const Row moderate = log_gains - extreme;
  const double mean_square = moderate.squaredNorm() / double(moderate.size());
  correction.moderate_log_gains =
      mean_square / (mean_square + kSamplingLogScaleRms * kSamplingLogScaleRms) * moderate;
  correction.extreme_log_gains = extreme.array() + common;
  return correction;
}

bool is_single_operating_point(const Scaling& scaling, const FeatureStatistics& source,
                               const MomentCorrection& correction) {
  const double log_gain = correction.extreme_log_gains.maxCoeff();
  if (!(log_gain > 0)) return false;
  const auto compute_norm = [&](const Row& row) { return row.cwiseProduct(scaling.scale).norm(); };
  return std::exp(log_gain - kExtremeLogGain) * compute_norm(source.mean + correction.mean_shift) >
         compute_norm(source.mean) + compute_norm(source.stddev);
}

Row project_on_class_means(const Scaling& scaling, const FeatureStatistics& source,
                           const Row& shift) {
  if (source.slopes.rows() < 2) return Row::Zero(shift.size());
  const Matrix differences = source.slopes.rowwise() - compute_mean_row(source.slopes);
  const Matrix scaled = differences * scaling.scale.asDiagonal();
  const Matrix gram = compute_gram(scaled);
  const Matrix whitening = compute_whitening_matrix(gram, gram.diagonal());
  const Row products = matmul(Row(shift.cwiseProduct(scaling.scale)), scaled.transpose());
  return matmul(matmul(matmul(products, whitening.transpose()), whitening), differences);
}

Scaling apply_moment_correction(const Scaling& scaling, const FeatureStatistics& source,
                                const MomentCorrection& correction, double fraction) {
  if (correction.has_extreme_gain()) fraction = 1;
  const Row gains =
      (fraction * correction.moderate_log_gains + correction.extreme_log_gains).array().exp();
  // Maps source.mean + fraction * mean_shift to where `scaling` maps source.mean.
  return {.norm = scaling.norm,
          .center = source.mean + fraction * correction.mean_shift -
                    (source.mean - scaling.center).cwiseQuotient(gains),
          .scale = scaling.scale.cwiseProduct(gains)};
}

}  // namespace telm
