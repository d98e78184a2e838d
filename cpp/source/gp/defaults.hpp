// The tuned constants of the hyperprior, each with its reason. prior.hpp defines the symbols.
#pragma once

#include <array>

#include "platform/parallel.hpp"

namespace telm {

struct Log10Range {
  double low;
  double high;
};

struct HyperpriorConfig {
  Log10Range intercept_variance;
  Log10Range score_variance;
  Log10Range nonlinear_variance;
  Log10Range linear_variance;
  Log10Range noise_ratio;         // sigma^2 / source_noise_variance
  double source_scale_log_prior;  // log p(rho) = source_scale_log_prior * rho
  double degrees_of_freedom;      // nu, of Student's t
  Index dependent_output_count;   // C - C': the outputs that the other outputs determine
};

// Accuracy is insensitive to the limits of these ranges.
inline constexpr HyperpriorConfig kClassificationHyperprior{.intercept_variance = {-1.5, -0.5},
                                                            .score_variance = {-2.6, -1},
                                                            .nonlinear_variance = {-0.8, 0.8},
                                                            .linear_variance = {-1.3, 0.3},
                                                            .noise_ratio = {-0.4, -0.4},
                                                            .source_scale_log_prior = 2,
                                                            .degrees_of_freedom = 20,
                                                            .dependent_output_count = 1};
// Wide, since narrow ranges that suit some instruments are less accurate on others.
inline constexpr HyperpriorConfig kRegressionHyperprior{.intercept_variance = {-3, 1},
                                                        .score_variance = {-3.5, -0.5},
                                                        .nonlinear_variance = {-3, 1},
                                                        .linear_variance = {-4, 0.5},
                                                        .noise_ratio = {-0.1, 1.2},
                                                        .source_scale_log_prior = 8,
                                                        .degrees_of_freedom = 4,
                                                        .dependent_output_count = 0};
// Points of a Halton sequence over the ranges. Twice as many give a negligible improvement.
inline constexpr int kHaltonPriorCount = 24;
inline constexpr Index kSourceScaleCount = 9;  // equally spaced values of rho in [0, 1]
// Rows in a marginal likelihood, whose cost is cubic in their number.
inline constexpr Index kMaxLikelihoodRows = 256;

// The log prior of the candidates outside the ranges, so that only strong evidence selects one.
inline constexpr double kExtraCandidateLogPrior = -3;
// Factors on the kernel variances of a classifier's midpoint prior. With many classes or noisy
// labels, the ranges alone would fit the noise.
inline constexpr std::array kSmallKernelFactors{3e-2, 3e-3, 3e-4};
// For nearly noise-free regression: sigma^2, with v_0 = v_u and v_f = v_z as given.
inline constexpr std::array kLowNoiseVariances{1e-2, 1e-4, 1e-6, 1e-8};
inline constexpr double kLowNoiseMajorVariance = 1;
inline constexpr double kLowNoiseMinorVariance = 0.1;
// Those need this fraction of distinct y. Repeated values come from rounding, or from repeated
// measurements of one standard, and are no evidence of low noise.
inline constexpr double kMinDistinctFraction = 0.9;

// A relative increase of the diagonal, which exceeds the rounding error of the matrix's products.
inline constexpr double kCovarianceJitter = 1e-13;

// ---- Learning the hyperprior from the source's groups.

inline constexpr Index kMaxLearningRowsPerGroup = 40;  // about as many labels as a target has
// With a few groups, the maximum likelihood prior would exclude every candidate but theirs. So the
// iteration stops early, and this fraction of the default prior remains.
inline constexpr int kPriorLearningIterations = 4;
inline constexpr double kDefaultPriorFraction = 0.1;

}  // namespace telm
