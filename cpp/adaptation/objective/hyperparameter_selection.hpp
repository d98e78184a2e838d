// TELM-OWA's objective at one point (alpha, lambda, gamma) is also a Gaussian process, so the
// marginal likelihood can select the parameters that the caller leaves empty.
#pragma once

#include "adaptation/objective/basis_prior.hpp"
#include "source/gp/prior.hpp"

namespace telm {

// The point of the objective that is closest to a prior. It has gamma = 0.
TransferParameters to_transfer_parameters(const GpPrior& prior,
                                          const PriorStandardization& standardization,
                                          const SourceStatistics& source);

class ObjectiveKernels {
 public:
  ObjectiveKernels(const StoredDesign& design, const PriorStandardization& standardization,
                   const SourceStatistics& source, Alignment alignment);

  // The posterior mode. Each candidate of the hyperprior gives two points: rho = 1 and rho = 0.
  [[nodiscard]] TransferParameters select_parameters(const PartialTransferParameters& fixed) const;

  // For regression. Standardized: outputs x rows.
  [[nodiscard]] Matrix compute_loo_residuals(const TransferParameters& parameters) const;

 private:
  struct GaussianProcess {
    Matrix covariance;  // for a noise variance of 1 and no intercept
    Matrix residuals;   // y minus the prior mean, standardized: outputs x rows
  };
  [[nodiscard]] GaussianProcess make_process(const TransferParameters& parameters) const;
  [[nodiscard]] TransferParameters complete_parameters(const PartialTransferParameters& fixed,
                                                       const GpPrior& prior) const;

  const PriorStandardization& standardization_;
  const SourceStatistics& source_;
  BasisPriorTerms prior_terms_;
  Column sample_weight_;
  Matrix y_;                  // centered: the source's outputs x rows
  Matrix basis_coordinates_;  // H U^T
  Matrix complement_kernel_;  // the Gram matrix of the rows of H - H U^T U
};

}  // namespace telm
