// Empirical Bayes for the hyperprior. Each group of the source acts as a target domain, with its
// out-of-group scores as the source's scores f.
#pragma once

#include "selection/group_validation.hpp"
#include "source/statistics.hpp"

namespace telm {

// log p(theta, rho) for regression, with the shape of make_default_log_prior.
Matrix learn_log_prior(const Layer& layer, const SourceStatistics& source,
                       const GroupValidation& validation);

}  // namespace telm
