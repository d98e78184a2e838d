// Minimizes TELM-OWA's objective (basis_prior.hpp) for given parameters.
//
// Subtracting the prior mean's prediction from Y_T, and multiplying the coordinates H_T U^T by
// sqrt(alpha + gamma) P^-1/2, gives every direction the penalty alpha + gamma. The objective is
// then a ridge regression.
#pragma once

#include "adaptation/objective/basis_prior.hpp"
#include "model/output_layer.hpp"

namespace telm {

struct ObjectiveOptions {
  Alignment alignment;
  TransferParameters parameters;
  Form form;
  bool use_mixed_precision;
};

// The intercept c has the penalty (alpha + gamma) |c|^2 / V, like the weight of a constant node as
// large as the hidden outputs. The target has the source's classes, followed by any new ones.
OutputLayer fit_objective_classifier(const Design& target, const SourceStatistics& source,
                                     const ObjectiveOptions& options);

// The intercept is not penalized, so that it follows any offset of y.
OutputLayer fit_objective_regressor(const Design& target, const SourceStatistics& source,
                                    const ObjectiveOptions& options);

}  // namespace telm
