#include "drift/correction.hpp"

#include "source/defaults.hpp"

namespace telm {
namespace {

// Whether the source has E[x | y], and the target's class means fit in a similar amount of memory.
bool can_estimate_offset(const FeatureStatistics& source, const Dataset& labeled) {
  return source.slopes.rows() > 0 &&
         labeled.labels.stratum_count() * labeled.features.cols <= 2 * kMaxSlopeCount;
}

}  // namespace

std::optional<Scaling> estimate_regression_offset(const Scaling& scaling,
                                                  const FeatureStatistics& source,
                                                  const Dataset& labeled) {
  if (!can_estimate_offset(source, labeled)) return {};
  const Matrix x_shift = compute_stratum_offsets(labeled, scaling.norm, source.mean).first;
  const Row y_shift =
      compute_weighted_mean(labeled.y(), normalize_sample_weights(labeled)) - source.y_mean;
  Scaling shifted = scaling;
  shifted.center += x_shift.row(0) - matmul(y_shift, source.slopes);
  return shifted;
}

std::optional<Scaling> estimate_classification_offset(const Scaling& scaling,
                                                      const FeatureStatistics& source,
                                                      const Dataset& labeled) {
  if (!can_estimate_offset(source, labeled)) return {};
  const auto [class_means, class_weights] =
      compute_stratum_offsets(labeled, scaling.norm, source.mean);
  const Index source_class_count = source.slopes.rows();
  const Column has_labels = (class_weights.head(source_class_count).array() > 0).cast<double>();
  const double class_count = has_labels.sum();
  if (class_count < 2) return {};
  Matrix offsets = class_means.topRows(source_class_count) - source.slopes;
  const Row mean_offset = compute_weighted_mean(offsets, has_labels);
  offsets = (offsets.rowwise() - mean_offset) * scaling.scale.asDiagonal();
  const double sampling_variance =
      has_labels.dot(offsets.rowwise().squaredNorm()) / (class_count * (class_count - 1));
  const double squared_norm = mean_offset.cwiseProduct(scaling.scale).squaredNorm();
  if (!(squared_norm > sampling_variance)) return {};
  Scaling shifted = scaling;
  shifted.center += (1 - sampling_variance / squared_norm) * mean_offset;
  return shifted;
}

}  // namespace telm
