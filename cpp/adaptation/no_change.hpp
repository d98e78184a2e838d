// The hypothesis that the target needs no change. Its posterior probability w is the weight of the
// source's model in the result. w depends only on the source's residuals on the source's layer.
#pragma once

#include "adaptation/problem.hpp"
#include "source/gp/kernel_matrices.hpp"

namespace telm {

// m = sum_i 1 / sum_j exp(-|u_i - u_j|^2 / kErrorCorrelationWidth). Nearby rows share the source's
// error, so together they count as one row.
double compute_effective_row_count(const KernelMatrices& kernels);

// w for each output. `labeled` has the robust weights, and `kernels` are those of its subsample.
Row compute_source_fractions(const SourceStatistics& source, const Dataset& labeled,
                             const KernelMatrices& kernels,
                             const PriorStandardization& standardization);

// Makes the model's scores w f + (1 - w) scores.
void average_with_source(OutputLayer& model, const PriorStandardization& standardization,
                         const Row& source_fractions);

// The leave-one-out residuals of that average, standardized: outputs x rows.
Matrix compute_averaged_loo_residuals(const KernelMatrices& kernels, const GpPrior& prior,
                                      const Row& source_fractions);

}  // namespace telm
