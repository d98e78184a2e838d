// Compares explanations of the target's labels by their posterior probability: a Gaussian process
// on the source's layer or on one that corrects a drift of the features, with or without a
// correction of y.
#pragma once

#include "adaptation/output_correction.hpp"
#include "adaptation/target_domain.hpp"
#include "source/gp/posterior.hpp"

namespace telm {

struct Hypothesis {
  TargetDomain target;
  KernelMatrices kernels;  // of target.subsample, after the output correction
  double log_prior = 0;
  std::optional<OutputCorrection> output_correction{};
};

struct HypothesisSelection {
  Hypothesis hypothesis;
  GpPosterior posterior;
  Row source_fractions;        // w, from no_change.hpp
  double effective_row_count;  // of the subsample: the largest on any candidate layer
};

// Multiplies rho by 1 - kMaxSourceScaleReduction q n / (n + kHalfReductionLabelCount), for n
// labels. q is 1 for balanced classes, and 0 for regression or a single class.
GpPosterior shrink_source_scale(GpPosterior posterior, const Dataset& labeled);

// Down-weights outliers, and returns the most probable hypothesis.
HypothesisSelection select_hypothesis(const SupervisedProblem& problem,
                                      const PriorStandardization& standardization);

}  // namespace telm
