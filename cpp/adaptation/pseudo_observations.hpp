// Synthetic rows, one for each class, that are fitted together with the labeled target rows.
#pragma once

#include "data/dataset.hpp"
#include "source/statistics.hpp"

namespace telm {

inline Column compute_class_proportions(const SourceStatistics& source) {
  return (source.moments.y_mean.array() + 1) / 2;
}

// sum_c p_c (E_S[h | c] - E_S[h]) for the labels' class proportions p, which is how far their mean
// is from the target's for lack of some classes. It is 0 if every source class has a label.
Row compute_class_selection_bias(const SourceStatistics& source, const Dataset& labeled);

// Without a pseudo-observation, a class with no target label would be learned as never occurring.
// The row lies between the class's mean in the source and the target's mean. Its weight is
// `labeled_class_weight` if the class has labels, and otherwise
//   kUnlabeledClassWeightFactor n min(pi_c / pi_labeled, 1 / m),
// for the source's class proportions pi, and n labels in m classes. Rows of zero weight are
// omitted. Returns null if none remains, or if the source has no intercept.
std::unique_ptr<StoredDesign> make_pseudo_observations(const SourceStatistics& source,
                                                       const Dataset& labeled,
                                                       const std::function<Row()>& compute_mean,
                                                       double labeled_class_weight);

// For each class, the mean of the rows whose highest score is that class's. The leading rows keep
// their `known_classes`. `mean_sample_weight` is that of the labeled rows.
StoredDesign compute_class_centroids(Strided<const double> activations, Matrix scores,
                                     std::span<const std::int32_t> known_classes,
                                     double mean_sample_weight);

}  // namespace telm
