// TELM-OWA as a Gaussian process prior on the target's model.
//
// With f the source's C scores, and u and z the outputs of the nonlinear and of the linear nodes,
// all standardized (source/standardization.hpp):
//   y = rho f(x) + g(x) + noise,   g ~ GP(0, k),   noise ~ N(0, sigma^2 / sample_weight),
//   k(x, x') = v_0 + v_f f.f' / C + v_u u.u' + v_z z.z'.
// sigma^2 / v_u corresponds to alpha + gamma, and sigma^2 / v_f to lambda.
#pragma once

#include "source/standardization.hpp"

namespace telm {

struct GpPrior {
  double intercept_variance;  // v_0
  double score_variance;      // v_f
  double nonlinear_variance;  // v_u
  double linear_variance;     // v_z
  double noise_variance;      // sigma^2
  double source_scale = 1;    // rho
};

}  // namespace telm
