// Propagation over the nearest-neighbor graph of a target's labeled and unlabeled rows. Neighbors
// mostly have the same class, so it reduces the noise in hidden outputs and scores.
#pragma once

#include "adaptation/gp/posterior_mean.hpp"
#include "graph/knn_graph.hpp"
#include "hidden/design.hpp"

namespace telm {

using FitFunction = std::function<OutputLayer(const Design&)>;

class LabelPropagation {
 public:
  // One or two datasets, with at most kMaxGraphRows rows in total.
  LabelPropagation(const Layer& layer, std::span<const Dataset> datasets,
                   const PriorStandardization& standardization);

  [[nodiscard]] Strided<const double> activations() const { return design_->features(); }
  [[nodiscard]] const Row& mean() const { return mean_; }  // of the hidden outputs

  // fraction * propagate(H) + (1 - fraction) * H, for the first `row_count` rows.
  [[nodiscard]] std::unique_ptr<StoredDesign> denoise_leading_rows(Index row_count,
                                                                   double fraction) const;

  // g in [0, 1], the weight of a model that uses the graph against `model`, which does not. It
  // rises from kMinGraphSmoothness to kFullGraphSmoothness with <F, G F> / <F, F>, for the centered
  // scores F of `model`, since propagation helps only if neighbors have similar scores.
  [[nodiscard]] double compute_graph_fraction(const OutputLayer& model) const;

  // Refits the model with pseudo-labels, and then distills the propagation into it.
  // refit(centroids) fits the model with one more row for each class. The leading rows keep their
  // `known_classes`.
  [[nodiscard]] OutputLayer refine_model(OutputLayer model,
                                         std::span<const std::int32_t> known_classes,
                                         const FitFunction& refit, bool use_mixed_precision) const;

 private:
  // Adds a ridge regression of propagate(scores) - scores to the model, so that new rows benefit
  // from the graph although the model stores no rows.
  void distill_into(OutputLayer& model, bool use_mixed_precision) const;
  [[nodiscard]] Matrix propagate_values(const Matrix& values) const;

  const PriorStandardization& standardization_;
  std::unique_ptr<StoredDesign> design_;
  Row mean_;
  KnnGraph graph_;
};

}  // namespace telm
