// The marginal likelihood and the leave-one-out residuals of a Gaussian process on n rows. K is its
// n x n covariance, noise included, and r_c is output c's residual from the prior mean.
#pragma once

#include "linalg/dense.hpp"
#include "source/gp/defaults.hpp"

namespace telm {

inline constexpr double kLogZero = -std::numeric_limits<double>::infinity();

// Overwrites K with its Cholesky factor. Returns false if it is not positive definite.
bool try_factor_covariance(Matrix& covariance);

// log det K / 2.
double compute_half_log_det(const Matrix& cholesky_factor);

// Integrating out the overall scale of K gives Student's t density. Up to a constant, this is
//   sqrt(C') [-log det K / 2 - (nu + n) / 2 mean_c log(1 + mahalanobis_sq_c / nu)],
// where mahalanobis_sq_c = r_c^T K^-1 r_c. The C' free outputs are correlated, so they count as
// sqrt(C'). Returns kLogZero in place of NaN.
double compute_log_marginal_likelihood(double half_log_det, Index row_count,
                                       const Column& mahalanobis_sq,
                                       const HyperpriorConfig& config);

// Of forming, factoring and solving one K.
double estimate_likelihood_flops(Index row_count, Index output_count);

// Throws std::invalid_argument if no candidate has a positive probability, which means overflow.
// `y` is centered, and is only for the message.
void require_finite_posterior(double max_log_posterior, const Matrix& y);

// K^-1. Throws std::invalid_argument if K has overflowed.
Matrix invert_covariance(Matrix covariance);

// (K^-1 r_c)_i / (K^-1)_ii. `residuals` and the result are outputs x rows.
Matrix compute_gp_loo_residuals(Matrix covariance, const Matrix& residuals);

}  // namespace telm
