#include "source/gp/hyperprior.hpp"

namespace telm {
namespace {

// One coordinate of the Halton sequence: the digits of `index`, reflected about the radix point.
double compute_radical_inverse(int index, int base) {
  double value = 0;
  for (double digit_weight = 1.0 / base; index > 0; index /= base, digit_weight /= base) {
    value += digit_weight * (index % base);
  }
  return value;
}

// get_fraction(base) is the position, in [0, 1], of the variance that has that Halton base.
template <class GetFraction>
GpPrior interpolate_prior(const PriorStandardization& standardization,
                          const GetFraction& get_fraction) {
  const HyperpriorConfig& config = get_hyperprior_config(standardization);
  const auto interpolate = [&](Log10Range range, int base) {
    return std::pow(10, std::lerp(range.low, range.high, get_fraction(base)));
  };
  return {.intercept_variance = interpolate(config.intercept_variance, 7),
          .score_variance = interpolate(config.score_variance, 5),
          .nonlinear_variance = interpolate(config.nonlinear_variance, 2),
          .linear_variance = interpolate(config.linear_variance, 3),
          .noise_variance =
              standardization.source_noise_variance * interpolate(config.noise_ratio, 11)};
}

bool is_mostly_distinct(const Matrix& y) {
  Row sums = y.colwise().sum();
  std::sort(sums.begin(), sums.end());
  const auto distinct_count = double(std::unique(sums.begin(), sums.end()) - sums.begin());
  return distinct_count >= kMinDistinctFraction * double(sums.size());
}

Index count_candidates(const PriorStandardization& standardization) {
  return kHaltonPriorCount + (standardization.is_classification ? std::ssize(kSmallKernelFactors)
                                                                : std::ssize(kLowNoiseVariances));
}

}  // namespace

const HyperpriorConfig& get_hyperprior_config(const PriorStandardization& standardization) {
  return standardization.is_classification ? kClassificationHyperprior : kRegressionHyperprior;
}

GpPrior make_midpoint_prior(const PriorStandardization& standardization) {
  return interpolate_prior(standardization, [](int /*base*/) { return 0.5; });
}

std::vector<GpPrior> list_candidate_priors(const PriorStandardization& standardization) {
  std::vector<GpPrior> candidates;
  candidates.reserve(count_candidates(standardization));
  for (int i = 1; i <= kHaltonPriorCount; ++i) {
    const auto get_fraction = [i](int base) { return compute_radical_inverse(i, base); };
    candidates.push_back(interpolate_prior(standardization, get_fraction));
  }
  if (standardization.is_classification) {
    const GpPrior midpoint = make_midpoint_prior(standardization);
    for (const double factor : kSmallKernelFactors) {
      candidates.push_back({.intercept_variance = factor * midpoint.intercept_variance,
                            .score_variance = factor * midpoint.score_variance,
                            .nonlinear_variance = factor * midpoint.nonlinear_variance,
                            .linear_variance = factor * midpoint.linear_variance,
                            .noise_variance = midpoint.noise_variance});
    }
    return candidates;
  }
  for (const double noise_variance : kLowNoiseVariances) {
    candidates.push_back({.intercept_variance = kLowNoiseMajorVariance,
                          .score_variance = kLowNoiseMinorVariance,
                          .nonlinear_variance = kLowNoiseMajorVariance,
                          .linear_variance = kLowNoiseMinorVariance,
                          .noise_variance = noise_variance});
  }
  return candidates;
}

Matrix make_default_log_prior(const PriorStandardization& standardization) {
  const Row scale_log_prior =
      get_hyperprior_config(standardization).source_scale_log_prior * list_source_scales();
  Matrix log_prior(count_candidates(standardization), kSourceScaleCount);
  for (Index i = 0; i < log_prior.rows(); ++i) {
    log_prior.row(i) = scale_log_prior.array() + get_candidate_log_prior(i);
  }
  return log_prior.array() - std::log(log_prior.array().exp().sum());
}

Index count_admissible_candidates(const PriorStandardization& standardization, const Matrix& y) {
  return standardization.is_classification || is_mostly_distinct(y)
             ? count_candidates(standardization)
             : kHaltonPriorCount;
}

}  // namespace telm
