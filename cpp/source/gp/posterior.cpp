#include "source/gp/posterior.hpp"

#include "kernels/cholesky.hpp"
#include "source/gp/hyperprior.hpp"
#include "source/gp/marginal_likelihood.hpp"

namespace telm {
namespace {

GpPrior compute_geometric_mean(const std::vector<GpPrior>& candidates,
                               const Column& posterior_weights) {
  const auto average = [&](double GpPrior::* variance) {
    double product = 1;
    for (Index i = 0; i < posterior_weights.size(); ++i) {
      product *= std::pow(candidates[i].*variance, posterior_weights[i]);
    }
    return product;
  };
  return {.intercept_variance = average(&GpPrior::intercept_variance),
          .score_variance = average(&GpPrior::score_variance),
          .nonlinear_variance = average(&GpPrior::nonlinear_variance),
          .linear_variance = average(&GpPrior::linear_variance),
          .noise_variance = average(&GpPrior::noise_variance)};
}

}  // namespace

Matrix compute_log_likelihoods(const KernelMatrices& kernels,
                               const PriorStandardization& standardization) {
  const std::vector<GpPrior> candidates = list_candidate_priors(standardization);
  const Row source_scales = list_source_scales();
  const HyperpriorConfig& config = get_hyperprior_config(standardization);
  const Index output_count = kernels.y.rows();
  const Index row_count = kernels.y.cols();
  Matrix log_likelihoods = Matrix::Constant(std::ssize(candidates), source_scales.size(), kLogZero);
  const double flop_count =
      double(candidates.size()) * estimate_likelihood_flops(row_count, output_count);
  parallel_for(count_admissible_candidates(standardization, kernels.y), flop_count, [&](Index i) {
    Matrix factor = kernels.compute_covariance(candidates[i]);
    if (!try_factor_covariance(factor)) return;
    // r = (y - f) + t f with t = 1 - rho. For a and b, the whitened y - f and f,
    // r^T K^-1 r = |a|^2 + t (2 a.b + t |b|^2), so one solve serves every rho.
    Matrix whitened(2 * output_count, row_count);
    whitened << kernels.y - kernels.source_scores, kernels.source_scores;
    solve_forward<double>(factor, whitened);
    const Column squared_norms = whitened.rowwise().squaredNorm();
    const Column dot_products =
        compute_row_dots(whitened.topRows(output_count), whitened.bottomRows(output_count));
    const double half_log_det = compute_half_log_det(factor);
    for (Index j = 0; j < source_scales.size(); ++j) {
      const double t = 1 - source_scales[j];
      const Column mahalanobis_sq = squared_norms.head(output_count) +
                                    t * (2 * dot_products + t * squared_norms.tail(output_count));
      log_likelihoods(i, j) =

          compute_log_marginal_likelihood(half_log_det, row_count, mahalanobis_sq, config);
    }
  });
  return log_likelihoods;
}

GpPosterior compute_posterior(const KernelMatrices& kernels,
                              const PriorStandardization& standardization,
                              const SourceStatistics& source, double likelihood_power) {
  const std::vector<GpPrior> candidates = list_candidate_priors(standardization);
  const Row source_scales = list_source_scales();
  Matrix log_posterior = likelihood_power * compute_log_likelihoods(kernels, standardization);
  const bool has_learned_prior = source.log_prior.rows() == log_posterior.rows() &&
                                 source.log_prior.cols() == log_posterior.cols();
  log_posterior += has_learned_prior ? source.log_prior : make_default_log_prior(standardization);
  Index mode_index = 0;
  Index mode_scale_index = 0;
  const double max_log_posterior = log_posterior.maxCoeff(&mode_index, &mode_scale_index);
  require_finite_posterior(max_log_posterior, kernels.y);

  const Matrix unnormalized = (log_posterior.array() - max_log_posterior).exp();
  const double normalizer = unnormalized.sum();
  GpPosterior posterior{
      .log_marginal_likelihood = max_log_posterior + std::log(normalizer),
      .mean = compute_geometric_mean(candidates, unnormalized.rowwise().sum() / normalizer),
      .mode = candidates[mode_index]};
  posterior.mean.source_scale = source_scales.dot(unnormalized.colwise().sum()) / normalizer;
  posterior.mode.source_scale = source_scales[mode_scale_index];
  return posterior;
}

}  // namespace telm
