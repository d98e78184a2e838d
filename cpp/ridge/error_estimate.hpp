// Estimates the error of an iterate without the exact solution, so that the solver can stop.
//
// There are two errors: truncation, from stopping the iteration, and rounding, from computing H in
// float. Each is estimated as the root mean square error of an output's scores divided by the root
// mean square of those scores, maximized over the outputs.
//
// Scores are evaluated on two kinds of row. On the training rows the error is that of the fitted
// values. A new row can also expose errors in the weights that the training rows do not. It is
// modeled with independent entries, kNewRowStddevs standard deviations from the mean, so its error
// is that distance times the norm of the weights' error.
#pragma once

#include "ridge/centered_system.hpp"

namespace telm {

// How much the system matrix A amplifies errors. One solve with a random vector estimates both.
struct Sensitivity {
  double inverse_norm = 0;         // |A^-1|_F
  double noise_amplification = 0;  // the norm of the weights if y were noise of variance 1
};

class ErrorEstimator {
 public:
  // The arguments must outlive this.
  ErrorEstimator(const CenteredSystem& system, const Iterate& iterate,
                 const OutputCombination& combination);

  // `correction` is residual M^-1, which approximates the step that remains.
  [[nodiscard]] double estimate_truncation_error(const Matrix& correction) const;

  // The error from H + E in place of H, where E has `row_count` rows of independent errors of root
  // mean square `entry_error`. To first order there are two effects: E times the weights acts as
  // noise in y, and E^T times the fit's residuals acts as noise in the right-hand side.
  [[nodiscard]] double estimate_rounding_error(double entry_error, Index row_count,
                                               Sensitivity sensitivity) const;

 private:
  // From the norm of each output's error in the weights and in the fitted values.
  [[nodiscard]] double compute_max_relative_error(const Column& weight_errors,
                                                  const Column& fitted_errors) const;

  const CenteredSystem& system_;
  const Iterate& iterate_;
  const OutputCombination& combination_;
  double new_row_distance_;  // of each entry of the new row from its mean
  Column fitted_rms_;        // each output's root mean square score on the training rows
  Column new_row_rms_;       // and on the new row
};

}  // namespace telm
