// The posterior over the hyperparameters (theta, rho), on the grid of the hyperprior.
#pragma once

#include "source/gp/kernel_matrices.hpp"

namespace telm {

struct GpPosterior {
  double log_marginal_likelihood;  // summed over the grid
  GpPrior mean;                    // exp(E[log theta]) and E[rho]
  GpPrior mode;
};

// log p(Y | theta, rho), with the shape of make_default_log_prior. It is kLogZero for a candidate
// that is not admissible or whose covariance is not positive definite.
Matrix compute_log_likelihoods(const KernelMatrices& kernels,
                               const PriorStandardization& standardization);

// Under the hyperprior that the source has learned, or else the default one. The likelihood is
// raised to `likelihood_power`.
GpPosterior compute_posterior(const KernelMatrices& kernels,
                              const PriorStandardization& standardization,
                              const SourceStatistics& source, double likelihood_power);

}  // namespace telm
