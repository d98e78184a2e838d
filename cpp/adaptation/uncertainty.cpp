#include "adaptation/uncertainty.hpp"

#include "adaptation/no_change.hpp"
#include "model/calibration.hpp"
#include "source/defaults.hpp"

namespace telm {
namespace {

// Of the subsample followed by the pseudo-observations, which may be null.
KernelMatrices compute_augmented_kernels(const StoredDesign& subsample,
                                         const StoredDesign* pseudo_observations,
                                         const PriorStandardization& standardization) {
  if (pseudo_observations == nullptr) return {subsample, standardization};
  return {StoredDesign(StackedDesign(subsample, *subsample_design(*pseudo_observations))),
          standardization};
}

}  // namespace

double calibrate_temperature(const SourceStatistics& source, const TargetDomain& target,
                             const StoredDesign* pseudo_observations,
                             const PriorStandardization& standardization, const GpPrior& prior,
                             const Row& source_fractions) {
  const RowMetadata& metadata = target.subsample->metadata();
  const Matrix loo_residuals =
      compute_averaged_loo_residuals(
          compute_augmented_kernels(*target.subsample, pseudo_observations, standardization), prior,
          source_fractions)
          .leftCols(metadata.sample_weight.size());
  const Matrix loo_scores =
      metadata.y - standardization.output_scale[0] * loo_residuals.transpose();
  const Column class_weights = target.labeled.compute_stratum_weights();
  const double labeled_class_fraction = (class_weights.array() > 0).cast<double>().mean();
  const double prior_mean =
      std::lerp(get_prior_log_temperature(loo_scores.cols(), labeled_class_fraction),
                std::log(source.temperature), source_fractions[0]);
  return fit_target_temperature(loo_scores, metadata.y,
                                metadata.sample_weight / standardization.mean_sample_weight,
                                prior_mean);
}

std::optional<Uncertainty> estimate_uncertainty(const SupervisedProblem& problem,
                                                const TargetDomain& target,
                                                const StoredDesign& subsample,
                                                const PriorStandardization& standardization,
                                                const Matrix& loo_residuals,
                                                double effective_row_count) {
  const SourceStatistics& source = problem.source;
  if (!source.uncertainty) return {};
  // MSE / Var_S(y) = (1 + 2/n) (sum_i w_i r_i^2 + e + 0.3/n) / (sum_i w_i + 1). The source's error
  // e counts as one more row, and 2/n allows for the intercept's error.
  const Column sample_weight =
      subsample.metadata().sample_weight / standardization.mean_sample_weight;
  const auto label_count = double(target.labeled.row_count());
  const Row sum_of_squares =
      matmul(sample_weight.transpose(), transpose(Matrix(loo_residuals.cwiseAbs2())));
  const Row source_errors = source.estimate_output_errors();
  const Row measured_errors =
      ((sum_of_squares + source_errors).array() + kUnmeasuredDomainError / label_count) /
      (sample_weight.sum() + 1) * (1 + 2 / label_count);
  // Leave-one-out residuals omit the error that correlated rows share.
  const double shared_ratio =
      kSharedErrorRatio *
      std::max(1 / effective_row_count - 1 / double(sample_weight.size()), 0.0) /
      compute_large_sample_factor(target.labeled.row_count());
  const Row mean_squared_errors = (measured_errors + shared_ratio * source_errors)
                                      .cwiseProduct(standardization.output_scale.cwiseAbs2());
  return make_target_uncertainty(
      *source.uncertainty, problem.source_layer.scaling(), target.layer->scaling(),
      target.labeled.subsample(kMaxLikelihoodRows).features, mean_squared_errors);
}

}  // namespace telm
