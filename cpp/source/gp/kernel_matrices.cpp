#include "source/gp/kernel_matrices.hpp"

#include "source/gp/marginal_likelihood.hpp"

namespace telm {

KernelMatrices::KernelMatrices(const StoredDesign& design,
                               const PriorStandardization& standardization)
    : y(standardization.output_scale.cwiseInverse().asDiagonal() *
        (design.metadata().y.rowwise() - standardization.center.y).transpose()),
      sample_weight(design.metadata().sample_weight / standardization.mean_sample_weight) {
  const Matrix activations = standardization.standardize_activations(design.features());
  set_source_scores(standardization.compute_source_scores(activations));
  const Strided<const double> view = activations;
  const Index nonlinear_count = view.cols - standardization.n_linear;
  nonlinear_kernel = compute_gram(view.col_range(0, nonlinear_count));
  linear_kernel = compute_gram(view.col_range(nonlinear_count, standardization.n_linear));
}

void KernelMatrices::set_source_scores(const Matrix& scores) {
  source_scores = scores.transpose();
  score_kernel = compute_gram(scores) / double(scores.cols());
}

Matrix KernelMatrices::compute_covariance(const GpPrior& prior) const {
  Matrix covariance =
      (prior.score_variance * score_kernel + prior.nonlinear_variance * nonlinear_kernel +
       prior.linear_variance * linear_kernel)
          .array() +
      prior.intercept_variance;
  covariance.diagonal() += prior.noise_variance * sample_weight.cwiseInverse().transpose();
  return covariance;
}

Matrix KernelMatrices::compute_loo_residuals(const GpPrior& prior) const {
  return compute_gp_loo_residuals(compute_covariance(prior),
                                  y - prior.source_scale * source_scores);
}

}  // namespace telm
