// Adaptation by TELM-OWA's objective at one point (alpha, lambda, gamma), on the source's layer.
// The marginal likelihood selects the parameters that the options leave empty.
#pragma once

#include "adaptation/problem.hpp"

namespace telm {

AdaptResult adapt_classifier_at_point(const SupervisedProblem& problem);
AdaptResult adapt_regressor_at_point(const SupervisedProblem& problem);

}  // namespace telm
