// Hypotheses that a regression target's y has a large offset or another unit. Smaller changes are
// within the Gaussian process's prior.
#pragma once

#include "source/gp/kernel_matrices.hpp"

namespace telm {

// y = shift + gain y' for each standardized output, where y' is what the Gaussian process models.
struct OutputCorrection {
  Row shift;
  Row gain;

  // Replaces y by y'.
  void apply_to(KernelMatrices& kernels) const;
  void apply_to(PriorStandardization& standardization) const;

  // The term that converts the log likelihood of y' on `row_count` rows to that of y. The outputs
  // count as in compute_log_marginal_likelihood, and the shift absorbs one row.
  [[nodiscard]] double compute_log_jacobian(Index row_count) const;
};

// At most two: one that matches the means of y and f, and one that also matches their standard
// deviations. Each changes only the outputs that need it.
std::vector<OutputCorrection> list_output_corrections(const KernelMatrices& kernels,
                                                      const PriorStandardization& standardization);

}  // namespace telm
