// Sample weights that limit the influence of outliers and label noise.
#pragma once

#include "source/gp/kernel_matrices.hpp"

namespace telm {

// The rows' sample weights, not standardized. An outlier's is reduced so that its noise variance is
// at least its squared leave-one-out residual. Rows with similar residuals that are also near each
// other are a change of the function, and keep their weights. `kernels` are those of `design`.
std::vector<double> compute_robust_weights(const StoredDesign& design,
                                           const KernelMatrices& kernels,
                                           const PriorStandardization& standardization);

// The same in blocks of at most kMaxLikelihoodRows, so that the cost is linear in the rows.
std::vector<double> compute_robust_weights(const Design& design,
                                           const PriorStandardization& standardization);

}  // namespace telm
