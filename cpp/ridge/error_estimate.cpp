#include "ridge/error_estimate.hpp"

#include "ridge/defaults.hpp"

namespace telm {

ErrorEstimator::ErrorEstimator(const CenteredSystem& system, const Iterate& iterate,
                               const OutputCombination& combination)
    : system_(system), iterate_(iterate), combination_(combination) {
  const Moments& moments = system.moments();
  new_row_distance_ = kNewRowStddevs * std::sqrt(moments.scatter_trace / moments.total_weight /
                                                 double(moments.mean.size()));
  const Matrix weights = combination.apply(system.get_weights(iterate));
  const Matrix products = combination.apply(system.compute_gram_products(iterate));
  // For the fitted values F = H w, |F|^2 is F . F (dual) or w . H^T F (primal).
  Column mean_squares =
      compute_row_dots(system.is_dual() ? products : weights, products).cwiseMax(0) /
      moments.total_weight;
  for (Index c = 0; c < mean_squares.size() && !system.has_free_intercept(); ++c) {
    mean_squares[c] += std::pow(moments.mean.dot(weights.row(c)), 2);
  }
  fitted_rms_ = mean_squares.cwiseSqrt();
  new_row_rms_ =
      (mean_squares + new_row_distance_ * new_row_distance_ * weights.rowwise().squaredNorm())
          .cwiseSqrt();
}

double ErrorEstimator::estimate_truncation_error(const Matrix& correction) const {
  const Matrix residual = combination_.apply(iterate_.residual);
  const Matrix step = combination_.apply(correction);
  // With e the error of x, this is sqrt(e^T A e). It bounds the error of the fitted values in the
  // primal form, and that of the weights in the dual.
  const Column error_a_norms = compute_row_dots(residual, step).cwiseAbs().cwiseSqrt();
  return system_.is_dual() ? compute_max_relative_error(error_a_norms, residual.rowwise().norm())
                           : compute_max_relative_error(step.rowwise().norm(), error_a_norms);
}

double ErrorEstimator::estimate_rounding_error(double entry_error, Index row_count,
                                               Sensitivity sensitivity) const {
  const Moments& moments = system_.moments();
  const Matrix coefficients = combination_.to_matrix();
  // sqrt(sum_k coefficient_ck^2 |v_k|^2): the solutions' rounding errors are independent, even
  // where the solutions themselves cancel.
  const auto add_in_quadrature = [&](const Row& squared_norms) -> Column {
    return sum_squared_terms(coefficients, squared_norms).cwiseSqrt();
  };
  Row squared_weight_norms = system_.get_weights(iterate_).rowwise().squaredNorm();
  if (system_.is_dual()) {
    squared_weight_norms.tail(1).array() += kDualMeanErrorFraction * moments.mean.squaredNorm();
  }
  const Column weight_norms = add_in_quadrature(squared_weight_norms);
  Column fitted_errors = std::sqrt(double(row_count)) * weight_norms;
  Column rhs_errors;  // the second effect, on the weights
  if (system_.is_dual()) {
    rhs_errors = std::sqrt(double(moments.mean.size())) *
                 add_in_quadrature(iterate_.solution.rowwise().squaredNorm());
  } else {
    // |y| bounds the norm of the fit's residuals.
    Row squared_y_norms = Row::Zero(coefficients.cols());
    squared_y_norms.head(coefficients.cols() - 1) = moments.y_gram.diagonal().cwiseAbs();
    const Column y_norms = add_in_quadrature(squared_y_norms);
    rhs_errors = sensitivity.inverse_norm * y_norms;
    fitted_errors += sensitivity.noise_amplification * y_norms;
  }
  const Column squared_weight_errors =
      (sensitivity.noise_amplification * weight_norms).cwiseAbs2() + rhs_errors.cwiseAbs2();
  return entry_error * compute_max_relative_error(squared_weight_errors.cwiseSqrt(), fitted_errors);
}

double ErrorEstimator::compute_max_relative_error(const Column& weight_errors,
                                                  const Column& fitted_errors) const {
  if (weight_errors.size() == 0) return 0;
  if (!(weight_errors + fitted_errors + new_row_rms_).allFinite()) {
    return std::numeric_limits<double>::infinity();
  }
  return std::max(new_row_distance_ * divide_or_zero(weight_errors, new_row_rms_).maxCoeff(),
                  divide_or_zero(fitted_errors, fitted_rms_).maxCoeff() /
                      std::sqrt(system_.moments().total_weight));
}

}  // namespace telm
