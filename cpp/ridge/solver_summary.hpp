// How a ridge problem was solved, and why the mixed-precision solver stopped.
#pragma once

#include <cstdint>

#include "kernels/gram.hpp"

namespace telm {

// After any value but `converged`, the result comes from a direct solve in double.
enum class Termination : std::uint8_t {
  converged,
  not_requested,        // use_mixed_precision is false, or the rows are not available
  below_threshold,      // the estimated flops saved are below the mixed-precision threshold
  features_inaccurate,  // float features have too large an error relative to their variation
  gram_out_of_range,    // the Gram matrix's diagonal is too large or too small for float
  preconditioner_not_positive_definite,
  preconditioner_inaccurate,  // its error is comparable to the system's smallest eigenvalue
  tolerance_unattainable,     // the caller's error amplification requires a direct solve
  rounding_error_too_large,   // the estimated effect of rounding the rows exceeds the tolerance
  stagnated,                  // the error fell by less than the minimum rate per iteration
  max_iterations,
};

constexpr const char* to_string(Termination termination) {
  switch (termination) {
    case Termination::converged:
      return "converged";
    case Termination::not_requested:
      return "not_requested";
    case Termination::below_threshold:
      return "below_threshold";
    case Termination::features_inaccurate:
      return "features_inaccurate";
    case Termination::gram_out_of_range:
      return "gram_out_of_range";
    case Termination::preconditioner_not_positive_definite:
      return "preconditioner_not_positive_definite";
    case Termination::preconditioner_inaccurate:
      return "preconditioner_inaccurate";
    case Termination::tolerance_unattainable:
      return "tolerance_unattainable";
    case Termination::rounding_error_too_large:
      return "rounding_error_too_large";
    case Termination::stagnated:
      return "stagnated";
    case Termination::max_iterations:
      return "max_iterations";
  }
  return "unknown";
}

// The first four members describe the mixed-precision attempt, whether or not it converged.
struct SolverSummary {
  Termination termination = Termination::not_requested;
  Arithmetic gram_arithmetic = Arithmetic::floating;  // of the preconditioner's Gram matrix
  bool used_double_rows = false;  // conjugate gradients were restarted with the rows in double
  int iteration_count = 0;        // of conjugate gradients, including those before a restart
  // The relative error of the output combinations in the caller's AccuracyRequirement. It is 0
  // after a direct solve, and without a requirement.
  double error_estimate = 0;

  [[nodiscard]] bool used_mixed_precision() const { return termination == Termination::converged; }
};

}  // namespace telm
