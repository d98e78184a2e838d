#include "adaptation/supervised.hpp"

#include "adaptation/hypotheses.hpp"
#include "adaptation/new_classes.hpp"
#include "adaptation/no_change.hpp"
#include "adaptation/objective/hyperparameter_selection.hpp"
#include "adaptation/pseudo_observations.hpp"
#include "adaptation/uncertainty.hpp"

namespace telm {
namespace {

// The mean hidden outputs that the target would have with the source's classes and proportions.
Row estimate_balanced_mean(const TargetDomain& target, const SourceStatistics& source) {
  const Dataset labeled = drop_new_class_rows(target.labeled, source);
  const auto compute_mean = [&]() -> Row {
    if (target.graph || labeled.row_count() == target.labeled.row_count()) {
      return compute_target_mean(target);
    }
    if (labeled.row_count() == 0) return source.moments.mean;
    return subsample_design(HiddenLayerDesign(*target.layer, labeled), kMaxTargetMeanRows)
        ->compute_means()
        .features;
  };
  return compute_mean() - compute_class_selection_bias(source, labeled);
}

struct ClassifierFit {
  OutputLayer model;
  std::unique_ptr<StoredDesign> pseudo_observations;
};

ClassifierFit fit_gp_classifier(const SupervisedProblem& problem, const TargetDomain& target,
                                const PriorStandardization& standardization, const GpPrior& prior) {
  const AdaptOptions& options = problem.options;
  auto pseudo_observations = make_pseudo_observations(
      problem.source, target.labeled,
      [&] { return estimate_balanced_mean(target, problem.source); },
      standardization.mean_sample_weight);
  const auto fit = [&](const Design& design) {
    OutputLayer fitted = fit_posterior_mean(design, standardization, prior, options.form,
                                            options.use_mixed_precision);
    scale_new_class_scores(fitted, problem.source);
    return fitted;
  };
  OutputLayer model =
      fit_target_classifier(target, pseudo_observations.get(), fit, options.use_mixed_precision);
  return {.model = std::move(model), .pseudo_observations = std::move(pseudo_observations)};
}

// Moves the model toward one that uses the unlabeled rows, as far as their graph agrees with it.
void average_with_graph_model(OutputLayer& model, const SupervisedProblem& problem,
                              const TargetDomain& labeled_only,
                              const PriorStandardization& standardization) {
  if (!problem.unlabeled) return;
  const TargetDomain target = propagate_target(labeled_only, *problem.unlabeled, standardization);
  const double graph_fraction = target.graph->compute_graph_fraction(model);
  if (graph_fraction == 0) return;
  const GpPosterior posterior =
      shrink_source_scale(compute_posterior(KernelMatrices(*target.subsample, standardization),
                                            standardization, problem.source, 1),
                          target.labeled);
  model.interpolate_toward(
      fit_gp_classifier(problem, target, standardization, posterior.mean).model, graph_fraction);
}

AdaptResult make_adapt_result(OutputLayer model, const HypothesisSelection& selection,
                              const PriorStandardization& standardization,
                              const SourceStatistics& source) {
  average_with_source(model, standardization, selection.source_fractions);
  return {.output_layer = std::move(model),
          .parameters = to_transfer_parameters(selection.posterior.mode, standardization, source),
          .layer = selection.hypothesis.target.corrected_layer};
}

}  // namespace

AdaptResult adapt_classifier(const SupervisedProblem& problem) {
  const PriorStandardization standardization = problem.make_standardization();
  const HypothesisSelection selection = select_hypothesis(problem, standardization);
  const TargetDomain& target = selection.hypothesis.target;
  const GpPrior& prior = selection.posterior.mean;

  auto [model, pseudo_observations] = fit_gp_classifier(problem, target, standardization, prior);
  average_with_graph_model(model, problem, target, standardization);
  model.temperature = calibrate_temperature(problem.source, target, pseudo_observations.get(),
                                            standardization, prior, selection.source_fractions);
  return make_adapt_result(std::move(model), selection, standardization, problem.source);
}

AdaptResult adapt_regressor(const SupervisedProblem& problem) {
  PriorStandardization standardization = problem.make_standardization();
  const HypothesisSelection selection = select_hypothesis(problem, standardization);
  const Hypothesis& hypothesis = selection.hypothesis;
  const TargetDomain& target = hypothesis.target;
  const GpPrior& prior = selection.posterior.mean;
  const auto& correction = hypothesis.output_correction;
  if (correction) correction->apply_to(standardization);

  OutputLayer model = fit_posterior_mean(*target.design, standardization, prior,
                                         problem.options.form, problem.options.use_mixed_precision);
  model.output_scale = problem.source.moments.compute_y_std();
  if (correction) model.output_scale.array() *= correction->gain.array();
  model.uncertainty = estimate_uncertainty(
      problem, target, *target.subsample, standardization,
      compute_averaged_loo_residuals(hypothesis.kernels, prior, selection.source_fractions),
      selection.effective_row_count);
  return make_adapt_result(std::move(model), selection, standardization, problem.source);
}

}  // namespace telm
