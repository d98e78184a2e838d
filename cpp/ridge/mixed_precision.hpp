// The mixed-precision solver: an approximate Gram matrix, factored in float, preconditions
// conjugate gradients on the rows. Those are in float, or in double if rounding them would exceed
// the tolerance.
#pragma once

#include "ridge/conjugate_gradients.hpp"

namespace telm {

// Returns no fit if it cannot guarantee the tolerance, or if a direct solve is about as fast.
IterativeResult solve_mixed_precision(const Design& design, const RidgeOptions& options,
                                      const AccuracyCallback& get_requirement);

}  // namespace telm
