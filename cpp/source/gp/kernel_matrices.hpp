// The terms of the kernel on n rows. Every prior's covariance is a weighted sum of them.
#pragma once

#include "source/gp/prior.hpp"

namespace telm {

// All standardized.
struct KernelMatrices {
  Matrix y;              // outputs x n
  Matrix source_scores;  // f, outputs x n
  Row sample_weight;
  Matrix score_kernel;      // f.f' / C
  Matrix nonlinear_kernel;  // u.u'
  Matrix linear_kernel;     // z.z'

  KernelMatrices(const StoredDesign& design, const PriorStandardization& standardization);

  // Replaces f and its kernel. `scores` is n x outputs, standardized.
  void set_source_scores(const Matrix& scores);

  // K = k + sigma^2 diag(1 / sample_weight).
  [[nodiscard]] Matrix compute_covariance(const GpPrior& prior) const;
  [[nodiscard]] Matrix compute_loo_residuals(const GpPrior& prior) const;  // outputs x n
};

}  // namespace telm
