// The default adaptation: the Gaussian process's posterior mean, at hyperparameters that are
// averaged over their posterior, and then averaged with the source's model.
#pragma once

#include "adaptation/problem.hpp"

namespace telm {

AdaptResult adapt_classifier(const SupervisedProblem& problem);
AdaptResult adapt_regressor(const SupervisedProblem& problem);

}  // namespace telm
