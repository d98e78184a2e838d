// The predictive uncertainty of a target's model, from its leave-one-out residuals.
#pragma once

#include "adaptation/target_domain.hpp"

namespace telm {

// A classifier's softmax temperature. `pseudo_observations` may be null.
double calibrate_temperature(const SourceStatistics& source, const TargetDomain& target,
                             const StoredDesign* pseudo_observations,
                             const PriorStandardization& standardization, const GpPrior& prior,
                             const Row& source_fractions);

// A regressor's uncertainty, or empty if the source has none. `loo_residuals` are those of
// `subsample`, standardized: outputs x rows. `effective_row_count` is also that of `subsample`.
std::optional<Uncertainty> estimate_uncertainty(const SupervisedProblem& problem,
                                                const TargetDomain& target,
                                                const StoredDesign& subsample,
                                                const PriorStandardization& standardization,
                                                const Matrix& loo_residuals,
                                                double effective_row_count);

}  // namespace telm
