#include "adaptation/pseudo_observations.hpp"

#include "adaptation/defaults.hpp"

namespace telm {
namespace {

// The classes of positive weight, and the metadata of one row for each.
std::pair<std::vector<Index>, RowMetadata> make_class_metadata(const Column& class_weights,
                                                               Index output_count) {
  std::vector<Index> classes;
  for (Index c = 0; c < class_weights.size(); ++c) {
    if (class_weights[c] > 0) classes.push_back(c);
  }
  RowMetadata metadata(std::ssize(classes), output_count);
  metadata.y.setConstant(-1);
  for (Index i = 0; const Index c : classes) {
    metadata.sample_weight[i] = class_weights[c];
    metadata.y(i++, c) = 1;
  }
  return {std::move(classes), std::move(metadata)};
}

// For y_c in {-1, +1}: E[h | class c] - E[h] = Cov(h, y_c) / (2 pi_c).
Row compute_class_offset(const Moments& moments, Index class_index, double proportion) {
  return moments.cross_moment.row(class_index) / (2 * moments.total_weight * proportion);
}

}  // namespace

Row compute_class_selection_bias(const SourceStatistics& source, const Dataset& labeled) {
  const Column proportions = compute_class_proportions(source);
  const Column label_weights = labeled.compute_stratum_weights().head(proportions.size());
  Row bias = Row::Zero(source.moments.mean.size());
  if ((label_weights.array() > 0 || proportions.array() <= kMinClassProportion).all()) return bias;
  const double total_weight = label_weights.sum();
  for (Index c = 0; c < proportions.size(); ++c) {
    if (label_weights[c] > 0 && proportions[c] > kMinClassProportion) {
      bias +=
          label_weights[c] / total_weight * compute_class_offset(source.moments, c, proportions[c]);
    }
  }
  return bias;
}

std::unique_ptr<StoredDesign> make_pseudo_observations(const SourceStatistics& source,
                                                       const Dataset& labeled,
                                                       const std::function<Row()>& compute_mean,
                                                       double labeled_class_weight) {
  if (!source.is_centered) return nullptr;
  const Moments& moments = source.moments;
  const Column proportions = compute_class_proportions(source);
  const Column label_weights = labeled.compute_stratum_weights();
  const auto has_labels = label_weights.head(proportions.size()).array() > 0;
  const double uniform_proportion = 1 / double((label_weights.array() > 0).count());
  const Column relative_proportions =
      (proportions / has_labels.select(proportions, 0.0).sum()).cwiseMin(uniform_proportion);
  const Column class_weights =
      has_labels.select(labeled_class_weight,
                        kUnlabeledClassWeightFactor * label_weights.sum() * relative_proportions);
  auto [classes, metadata] =
      make_class_metadata((proportions.array() > kMinClassProportion).select(class_weights, 0.0),
                          labeled.labels.output_count);
  if (classes.empty()) return nullptr;

  const Row target_mean = compute_mean();
  Buffer<double> activations(std::ssize(classes), target_mean.size());
  for (Index i = 0; const Index c : classes) {
    const Row class_mean = moments.mean + compute_class_offset(moments, c, proportions[c]);
    map(activations.view()).row(i++) =
        target_mean + kPseudoObservationPosition * (class_mean - target_mean);
  }
  return std::make_unique<StoredDesign>(std::move(activations), std::move(metadata));
}

StoredDesign compute_class_centroids(Strided<const double> activations, Matrix scores,
                                     std::span<const std::int32_t> known_classes,
                                     double mean_sample_weight) {
  // A row's membership of class c is proportional to max(1 - (max s - s_c) / tolerance, 0).
  scores.colwise() -= Column(scores.rowwise().maxCoeff());
  Matrix membership = (1 + scores.array() / kScoreTieTolerance).max(0);
  membership = membership.rowwise().sum().cwiseInverse().eval().asDiagonal() * membership;
  for (Index i = 0; i < std::ssize(known_classes); ++i) {
    membership.row(i) = Row::Unit(membership.cols(), known_classes[i]);
  }
  const Column class_sizes = membership.colwise().sum();
  const Matrix class_sums = matmul(membership.transpose(), activations);
  auto [classes, metadata] =
      make_class_metadata(mean_sample_weight * kMaxCentroidWeight * class_sizes.array() /
                              (class_sizes.array() + kHalfCentroidWeightRows),
                          membership.cols());
  Buffer<double> centroids(std::ssize(classes), activations.cols);
  for (Index i = 0; const Index c : classes) {
    map(centroids.view()).row(i++) = class_sums.row(c) / class_sizes[c];
  }
  return {std::move(centroids), std::move(metadata)};
}

}  // namespace telm
