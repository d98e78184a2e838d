// The Gaussian process's posterior mean under one prior, as output weights.
#pragma once

#include "source/gp/prior.hpp"

namespace telm {

// One ridge regression on the kernel's features. The design and the model are not standardized.
OutputLayer fit_posterior_mean(const Design& design, const PriorStandardization& standardization,
                               const GpPrior& prior, Form form, bool use_mixed_precision);

}  // namespace telm
