#include "adaptation/objective/hyperparameter_selection.hpp"

#include "kernels/cholesky.hpp"
#include "source/gp/hyperprior.hpp"
#include "source/gp/marginal_likelihood.hpp"

namespace telm {

TransferParameters to_transfer_parameters(const GpPrior& prior,
                                          const PriorStandardization& standardization,
                                          const SourceStatistics& source) {
  const double noise_variance = prior.noise_variance * standardization.mean_sample_weight;
  const double alpha =
      noise_variance * standardization.nonlinear_variance / prior.nonlinear_variance;
  const auto rank = double(source.basis.rows());
  // With G = |H_S U^T|^2 / rank, the objective has the precision alpha + lambda G in the basis, and
  // the source scale lambda G / (alpha + lambda G). lambda is the smaller of the values that match
  // v_f and rho.
  const double mean_eigenvalue = source.fitted_gram.trace() / rank;
  if (!(mean_eigenvalue > 0 && prior.source_scale > 0)) {
    return {.alpha = alpha, .source_weight = 0, .alignment_weight = 0};
  }
  const double variance_match =
      rank * noise_variance / (prior.score_variance * source.moments.total_weight);
  const double scale_match =
      alpha * prior.source_scale / ((1 - prior.source_scale) * mean_eigenvalue);
  return {.alpha = alpha,
          .source_weight = std::min(variance_match, scale_match),
          .alignment_weight = 0};
}

ObjectiveKernels::ObjectiveKernels(const StoredDesign& design,
                                   const PriorStandardization& standardization,
                                   const SourceStatistics& source, Alignment alignment)
    : standardization_(standardization),
      source_(source),
      prior_terms_(source, alignment),
      sample_weight_(design.metadata().sample_weight) {
  const Shift center = get_source_center(source);
  y_ = (design.metadata().y.leftCols(center.y.size()).rowwise() - center.y).transpose();
  Matrix activations = map(design.features()).rowwise() - center.features;
  basis_coordinates_ = matmul(activations, source.basis.transpose());
  multiply<double, double>(activations, basis_coordinates_, source.basis, Update::subtract);
  complement_kernel_ = compute_gram(activations);
}

ObjectiveKernels::GaussianProcess ObjectiveKernels::make_process(
    const TransferParameters& parameters) const {
  const TransferParameters clamped =
      clamp_transfer_alpha(parameters, source_, sample_weight_.size());
  const BasisPrior prior = prior_terms_.make_prior(clamped);
  Matrix whitened = basis_coordinates_;
  prior.whiten_rows(whitened);
  // K = complement_kernel / (alpha + gamma) + H U^T P^-1 U H^T + diag(1 / sample_weight).
  GaussianProcess process{
      .covariance = complement_kernel_ / clamped.l2_penalty() + compute_gram(whitened),
      .residuals = standardization_.output_scale.head(y_.rows()).cwiseInverse().asDiagonal() *
                   (y_ - matmul(prior.mean, basis_coordinates_.transpose()))};
  process.covariance.diagonal() += sample_weight_.cwiseInverse();
  return process;
}

TransferParameters ObjectiveKernels::complete_parameters(const PartialTransferParameters& fixed,
                                                         const GpPrior& prior) const {
  // The prior determines only alpha + gamma. If one of them is fixed, the other is the remainder.
  const TransferParameters closest = to_transfer_parameters(prior, standardization_, source_);
  const double l2_penalty = closest.alpha;
  const double alignment_weight =
      fixed.alignment_weight.value_or(std::max(l2_penalty - fixed.alpha.value_or(l2_penalty), 0.0));
  return {.alpha = fixed.alpha.value_or(
              std::max(l2_penalty - alignment_weight, l2_penalty / kMaxAlphaDivisor)),
          .source_weight = fixed.source_weight.value_or(closest.source_weight /
                                                        prior_terms_.squared_alignment_norm()),
          .alignment_weight = alignment_weight};
}

TransferParameters ObjectiveKernels::select_parameters(
    const PartialTransferParameters& fixed) const {
  const std::vector<GpPrior> candidates = list_candidate_priors(standardization_);
  const HyperpriorConfig& config = get_hyperprior_config(standardization_);
  std::vector<TransferParameters> points(2 * count_admissible_candidates(standardization_, y_));
  Column log_posterior = Column::Constant(std::ssize(points), kLogZero);
  const double flop_count = double(points.size()) * estimate_likelihood_flops(y_.cols(), y_.rows());
  parallel_for(log_posterior.size(), flop_count, [&](Index i) {
    GpPrior prior = candidates[i / 2];
    prior.source_scale = double(1 - i % 2);
    points[i] = complete_parameters(fixed, prior);
    auto [covariance, residuals] = make_process(points[i]);
    covariance *= prior.noise_variance * standardization_.mean_sample_weight;
    if (source_.is_centered) covariance.array() += prior.intercept_variance;
    if (!try_factor_covariance(covariance)) return;
    solve_forward<double>(covariance, residuals);
    log_posterior[i] =
        get_candidate_log_prior(i / 2) +
        compute_log_marginal_likelihood(compute_half_log_det(covariance), covariance.rows(),
                                        residuals.rowwise().squaredNorm(), config);
  });
  Index mode_index = 0;
  require_finite_posterior(log_posterior.maxCoeff(&mode_index), y_);
  return points[mode_index];
}

Matrix ObjectiveKernels::compute_loo_residuals(const TransferParameters& parameters) const {
  auto [covariance, residuals] = make_process(parameters);
  if (source_.is_centered) {
    covariance.array() += kFlatInterceptVarianceRatio * covariance.diagonal().minCoeff();
  }
  return compute_gp_loo_residuals(std::move(covariance), residuals);
}

}  // namespace telm
