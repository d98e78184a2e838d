// The options and the result that all fitting methods have in common.
#pragma once

#include <optional>

#include "model/uncertainty.hpp"
#include "ridge/ridge.hpp"

namespace telm {

struct FitOptions {
  std::optional<double> alpha;  // selected by leave-one-out if empty
  bool fit_intercept;
  Form form;
  bool use_mixed_precision;
  bool needs_uncertainty = false;

  [[nodiscard]] RidgeOptions make_ridge_options(double selected_alpha) const {
    return {.alpha = selected_alpha,
            .intercept_alpha = fit_intercept ? 0 : kNoIntercept,
            .form = form,
            .use_mixed_precision = use_mixed_precision};
  }
};

// scores = H output_weights^T + intercept, for the activations H.
struct OutputLayer {
  Matrix output_weights;  // outputs x nodes
  Row intercept;
  double temperature = 1;  // classification: probabilities = softmax(scores / temperature)
  Row output_scale{};      // of each output; the rounding error of its scores is relative to this
  std::optional<Uncertainty> uncertainty{};  // regression only
  SolverSummary solver_summary{};            // of the ridge solve that gave the weights

  // Makes the scores (1 - fraction) * these + fraction * those of `other`.
  void interpolate_toward(const OutputLayer& other, double fraction) {
    output_weights = (1 - fraction) * output_weights + fraction * other.output_weights;
    intercept = (1 - fraction) * intercept + fraction * other.intercept;
  }
};

}  // namespace telm
