// The discrete hyperprior over theta = (v_0, v_f, v_u, v_z, sigma^2).
#pragma once

#include "source/gp/defaults.hpp"
#include "source/gp/prior.hpp"

namespace telm {

const HyperpriorConfig& get_hyperprior_config(const PriorStandardization& standardization);

// The prior at the middle of each log10 range.
GpPrior make_midpoint_prior(const PriorStandardization& standardization);

// The candidates for theta, each with rho = 1: kHaltonPriorCount within the ranges, then the
// extras.
std::vector<GpPrior> list_candidate_priors(const PriorStandardization& standardization);

// The candidates for rho.
inline Row list_source_scales() { return Row::LinSpaced(kSourceScaleCount, 0, 1); }

// Up to a constant, log p(theta) of the candidate at `index`.
inline double get_candidate_log_prior(Index index) {
  return index < kHaltonPriorCount ? 0 : kExtraCandidateLogPrior;
}

// The normalized log p(theta, rho): candidates x source scales.
Matrix make_default_log_prior(const PriorStandardization& standardization);

// How many leading candidates the labels `y` (outputs x rows) can support.
Index count_admissible_candidates(const PriorStandardization& standardization, const Matrix& y);

}  // namespace telm
