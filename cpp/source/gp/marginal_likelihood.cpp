#include "source/gp/marginal_likelihood.hpp"

#include "linalg/jitter.hpp"
#include "linalg/symmetric.hpp"
#include "platform/format_number.hpp"

namespace telm {

bool try_factor_covariance(Matrix& covariance) {
  add_relative_jitter(covariance, kCovarianceJitter);
  return try_factor_cholesky(covariance);
}

double compute_half_log_det(const Matrix& cholesky_factor) {
  const Eigen::ArrayXd diagonal = cholesky_factor.diagonal();  // contiguous, so that log vectorizes
  return diagonal.log().sum();
}

double compute_log_marginal_likelihood(double half_log_det, Index row_count,
                                       const Column& mahalanobis_sq,
                                       const HyperpriorConfig& config) {
  const double nu = config.degrees_of_freedom;
  const double per_output =
      -half_log_det -
      (nu + double(row_count)) / 2 * (1 + mahalanobis_sq.array().max(0) / nu).log().mean();
  const Index free_output_count =
      std::max(mahalanobis_sq.size() - config.dependent_output_count, Index{1});
  return std::isnan(per_output) ? kLogZero : std::sqrt(double(free_output_count)) * per_output;
}

double estimate_likelihood_flops(Index row_count, Index output_count) {
  return double(row_count * row_count) * (double(row_count) / 2 + double(4 * output_count + 100));
}

void require_finite_posterior(double max_log_posterior, const Matrix& y) {
  if (max_log_posterior > kLogZero) return;
  throw std::invalid_argument(
      "the target's log marginal likelihood overflowed: X, y or sample_weight is too large in "
      "magnitude; relative to the source, max(abs(y)) is " +
      format_number(y.cwiseAbs().maxCoeff()));
}

Matrix invert_covariance(Matrix covariance) {
  const double max_variance = covariance.diagonal().maxCoeff();
  add_relative_jitter(covariance, kCovarianceJitter);
  try {
    return invert_spd(covariance);
  } catch (const NotPositiveDefinite&) {
    throw std::invalid_argument(
        "the target's covariance matrix, whose largest variance is " + format_number(max_variance) +
        ", is not positive definite: X, y or sample_weight is too large in magnitude");
  }
}

Matrix compute_gp_loo_residuals(Matrix covariance, const Matrix& residuals) {
  const Matrix precision = invert_covariance(std::move(covariance));
  return matmul(residuals, precision) * precision.diagonal().cwiseInverse().asDiagonal();
}

}  // namespace telm
