// The ridge solver, for output weights beta and intercept c:
//   minimize  sum_i w_i |h_i beta + c - y_i|^2 + alpha |beta|^2 + intercept_alpha |c|^2.
#pragma once

#include <functional>
#include <limits>

#include "ridge/solver_summary.hpp"
#include "ridge/sufficient_statistics.hpp"

namespace telm {

constexpr double kNoIntercept = std::numeric_limits<double>::infinity();

struct RidgeOptions {
  double alpha;
  double intercept_alpha;  // 0 for an unpenalized intercept, kNoIntercept for none
  Form form;
  bool use_mixed_precision;
  CrossMoment cross_moment = CrossMoment::needed;
};

// The weighted means of H and y, and their weighted sums of products about those means.
struct Moments {
  double total_weight = 0;
  Row mean;
  Row y_mean;
  Matrix cross_moment;  // y^T H, outputs x features; may have no rows with CrossMoment::not_needed
  Matrix y_gram;        // y^T y
  double scatter_trace = 0;  // the trace of the centered Gram matrix

  [[nodiscard]] Row compute_y_std() const {
    return (y_gram.diagonal().cwiseAbs() / total_weight).cwiseSqrt();
  }
};

// Whether an output's variance exceeds the rounding error of its mean.
constexpr bool has_output_variance(double variance, double mean) {
  return variance > 1e-26 * mean * mean;
}

// The same for the total variance of the features, which have a larger rounding error.
inline bool has_row_variance(double variance, const Row& mean) {
  return variance > 1e-24 * mean.squaredNorm();
}

struct RidgeFit {
  Matrix output_weights;  // outputs x features
  Row intercept;
  Moments moments;
  // With F the centered fitted values, F^T F = fitted_left fitted_right^T. Combining outputs before
  // multiplying loses half as many digits to cancellation.
  Matrix fitted_left;
  Matrix fitted_right;
  SolverSummary summary{};

  // Each output's weighted sum of squared residuals, about their mean.
  [[nodiscard]] Row compute_residual_sum_of_squares() const {
    return moments.y_gram.diagonal() + compute_row_dots(fitted_left, fitted_right) -
           2 * compute_row_dots(output_weights, moments.cross_moment);
  }
};

// The accuracy that the caller's use of a fit requires from the mixed-precision solver.
struct AccuracyRequirement {
  // Linear combinations of the outputs, one per row. Each must have a small relative error.
  Matrix combinations;
  double error_amplification = 1;  // the factor by which the caller may multiply that error
};
using AccuracyCallback = std::function<AccuracyRequirement(const RidgeFit&)>;

// Throws unless the available memory holds the fit plus `other_bytes`.
void require_ridge_memory(const Design::Shape& shape, Form form, double other_bytes = 0);

// Tries mixed precision if it is requested, and otherwise or on failure solves directly in double.
RidgeFit solve_ridge(const Design& design, const RidgeOptions& options,
                     const AccuracyCallback& get_requirement = {});

// One pass over the rows, in double.
Moments compute_moments(const Design& design);

// Raises an alpha below the Gram matrix's rounding error to that error, so that a singular Gram
// matrix still gives a valid model.
constexpr double clamp_alpha(double alpha, double gram_trace) {
  return std::max(alpha, 1e-14 * gram_trace + 1e-290);
}

}  // namespace telm
