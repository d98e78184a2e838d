// Preconditioned conjugate gradients, with separate step sizes for each right-hand side.
#pragma once

#include "ridge/centered_system.hpp"

namespace telm {

struct IterativeResult {
  SolverSummary summary;
  std::optional<RidgeFit> fit = std::nullopt;  // present if and only if the solver converged
};

// `equations` must be factorized, and H has `row_count` rows. Sets the summary's termination,
// iteration_count and error_estimate.
IterativeResult solve_conjugate_gradients(const CenteredSystem& system, NormalEquations& equations,
                                          Index row_count, const AccuracyCallback& get_requirement);

}  // namespace telm
