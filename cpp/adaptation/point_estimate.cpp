#include "adaptation/point_estimate.hpp"

#include "adaptation/objective/alignment.hpp"
#include "adaptation/objective/hyperparameter_selection.hpp"
#include "adaptation/pseudo_observations.hpp"
#include "adaptation/uncertainty.hpp"
#include "source/defaults.hpp"

namespace telm {
namespace {

// Empty unless all three are given.
std::optional<TransferParameters> get_fixed_parameters(const AdaptOptions& options) {
  const auto& [alpha, source_weight, alignment_weight] = options.transfer.parameters;
  if (!alpha || !source_weight || !alignment_weight) return {};
  return TransferParameters{
      .alpha = *alpha, .source_weight = *source_weight, .alignment_weight = *alignment_weight};
}

// With fixed parameters the result is the objective's minimum, so outliers keep their weights.
TargetDomain make_point_target(const SupervisedProblem& problem,
                               const PriorStandardization& standardization) {
  if (problem.options.transfer.parameters.is_complete()) return make_unsampled_target(problem);
  return downweight_outliers(problem, standardization).first;
}

TransferParameters resolve_parameters(const SupervisedProblem& problem, const TargetDomain& target,
                                      const PriorStandardization& standardization) {
  if (const auto fixed = get_fixed_parameters(problem.options)) return *fixed;
  const TransferOptions& transfer = problem.options.transfer;
  return ObjectiveKernels(*target.subsample, standardization, problem.source, transfer.alignment)
      .select_parameters(transfer.parameters);
}

ObjectiveOptions make_objective_options(const AdaptOptions& options,
                                        const TransferParameters& parameters) {
  return {.alignment = options.transfer.alignment,
          .parameters = parameters,
          .form = options.form,
          .use_mixed_precision = options.use_mixed_precision};
}

AdaptResult fit_classifier_at_point(const SupervisedProblem& problem, const TargetDomain& target,
                                    const TransferParameters& parameters) {
  const ObjectiveOptions options = make_objective_options(problem.options, parameters);
  const auto pseudo_observations = make_pseudo_observations(
      problem.source, target.labeled, [&] { return compute_target_mean(target); },
      /*labeled_class_weight=*/0);
  const auto fit = [&](const Design& design) {
    return fit_objective_classifier(design, problem.source, options);
  };
  return {.output_layer = fit_target_classifier(target, pseudo_observations.get(), fit,
                                                options.use_mixed_precision),
          .parameters = parameters};
}

AdaptResult fit_regressor_at_point(const SupervisedProblem& problem, const TargetDomain& target,
                                   const TransferParameters& parameters) {
  return {.output_layer = fit_objective_regressor(
              *target.design, problem.source, make_objective_options(problem.options, parameters)),
          .parameters = parameters};
}

}  // namespace

AdaptResult adapt_classifier_at_point(const SupervisedProblem& problem) {
  // This case needs no standardization.
  if (const auto fixed = get_fixed_parameters(problem.options); fixed && !problem.unlabeled) {
    return fit_classifier_at_point(problem, make_unsampled_target(problem), *fixed);
  }
  const PriorStandardization standardization = problem.make_standardization();
  const TargetDomain labeled_only = make_point_target(problem, standardization);
  const TargetDomain target =
      problem.unlabeled ? propagate_target(labeled_only, *problem.unlabeled, standardization)
                        : labeled_only;
  return fit_classifier_at_point(problem, target,
                                 resolve_parameters(problem, target, standardization));
}

AdaptResult adapt_regressor_at_point(const SupervisedProblem& problem) {
  const SourceStatistics& source = problem.source;
  // This case needs no standardization.
  if (const auto fixed = get_fixed_parameters(problem.options); fixed && !source.uncertainty) {
    return fit_regressor_at_point(problem, make_unsampled_target(problem), *fixed);
  }
  const PriorStandardization standardization = problem.make_standardization();
  const TargetDomain target = make_point_target(problem, standardization);
  const TransferParameters parameters = resolve_parameters(problem, target, standardization);
  AdaptResult result = fit_regressor_at_point(problem, target, parameters);
  if (!source.uncertainty) return result;

  const std::shared_ptr<const StoredDesign> subsample =
      target.subsample ? target.subsample : subsample_design(*target.design, kMinQuickSampleRows);
  const ObjectiveKernels kernels(*subsample, standardization, source,
                                 problem.options.transfer.alignment);
  result.output_layer.uncertainty = estimate_uncertainty(
      problem, target, *subsample, standardization, kernels.compute_loo_residuals(parameters),
      double(subsample->shape().row_count));
  return result;
}

}  // namespace telm
