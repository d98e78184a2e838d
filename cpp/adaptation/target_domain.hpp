// The labeled target rows as they are fitted. Each step of an adaptation returns a new
// TargetDomain, and never modifies one.
#pragma once

#include "adaptation/defaults.hpp"
#include "adaptation/label_propagation.hpp"
#include "adaptation/problem.hpp"
#include "source/gp/kernel_matrices.hpp"

namespace telm {

struct TargetDomain {
  std::shared_ptr<const Layer> corrected_layer{};  // null if the layer is the source's
  const Layer* layer;                              // corrected_layer, or else the source's
  Dataset labeled;
  std::shared_ptr<const Design> design;  // the hidden outputs of all the labeled rows
  // At most kMaxLikelihoodRows of `design`. Null only from make_unsampled_target.
  std::shared_ptr<const StoredDesign> subsample{};
  std::shared_ptr<const LabelPropagation> graph{};  // null unless from propagate_target
};

std::unique_ptr<StoredDesign> subsample_design(const Design& design,
                                               Index max_rows = kMaxLikelihoodRows);

// For a fit that evaluates no marginal likelihood. It computes no hidden outputs in advance.
TargetDomain make_unsampled_target(const SupervisedProblem& problem);

// The rows with smaller sample weights for outliers, and the kernel matrices of their subsample.
std::pair<TargetDomain, KernelMatrices> downweight_outliers(
    const SupervisedProblem& problem, const PriorStandardization& standardization);

// The same rows, through a layer with another scaling.
TargetDomain rescale_target(const TargetDomain& target, Scaling scaling);

// Builds the graph of the labeled and unlabeled rows, and denoises the labeled rows' hidden
// outputs. For classification only: in regression it adds more bias than it removes variance.
TargetDomain propagate_target(const TargetDomain& target, const Dataset& unlabeled,
                              const PriorStandardization& standardization);

// The mean hidden outputs, which include the unlabeled rows if there is a graph.
Row compute_target_mean(const TargetDomain& target);

// Calls `fit` on the labeled rows and the pseudo-observations, which may be null. With a graph, it
// then refines that model by pseudo-labels.
OutputLayer fit_target_classifier(const TargetDomain& target, const Design* pseudo_observations,
                                  const FitFunction& fit, bool use_mixed_precision);

}  // namespace telm
