#include "adaptation/target_domain.hpp"

#include "adaptation/gp/outliers.hpp"

namespace telm {
namespace {

// A subsample that has every row also serves as the design, which saves computing the rows again.
TargetDomain make_sampled_target(const Layer& layer, const Dataset& labeled,
                                 const std::shared_ptr<const StoredDesign>& subsample,
                                 std::shared_ptr<const Layer> corrected_layer = nullptr) {
  std::shared_ptr<const Design> design = subsample;
  if (labeled.row_count() > kMaxLikelihoodRows) {
    design = std::make_shared<HiddenLayerDesign>(layer, labeled);
  }
  return {.corrected_layer = std::move(corrected_layer),
          .layer = &layer,
          .labeled = labeled,
          .design = std::move(design),
          .subsample = subsample};
}

}  // namespace

std::unique_ptr<StoredDesign> subsample_design(const Design& design, Index max_rows) {
  return std::make_unique<StoredDesign>(
      design, sample_stratified_indices(design.shape().row_count, max_rows));
}

TargetDomain make_unsampled_target(const SupervisedProblem& problem) {
  return {.layer = &problem.source_layer,
          .labeled = problem.labeled,
          .design = std::make_shared<HiddenLayerDesign>(problem.source_layer, problem.labeled)};
}

std::pair<TargetDomain, KernelMatrices> downweight_outliers(
    const SupervisedProblem& problem, const PriorStandardization& standardization) {
  const Layer& layer = problem.source_layer;
  const HiddenLayerDesign design(layer, problem.labeled);
  if (problem.labeled.row_count() > kMaxLikelihoodRows) {
    const Dataset labeled =
        problem.labeled.with_sample_weight(compute_robust_weights(design, standardization));
    const std::shared_ptr subsample = subsample_design(HiddenLayerDesign(layer, labeled));
    return {make_sampled_target(layer, labeled, subsample),
            KernelMatrices(*subsample, standardization)};
  }
  // The subsample has every row, so its hidden outputs and kernels also serve the outlier test.
  const std::shared_ptr subsample = subsample_design(design);
  KernelMatrices kernels(*subsample, standardization);
  const Dataset labeled = problem.labeled.with_sample_weight(
      compute_robust_weights(*subsample, kernels, standardization));
  subsample->set_sample_weight(labeled.labels.sample_weight);
  kernels.sample_weight = subsample->metadata().sample_weight / standardization.mean_sample_weight;
  return {make_sampled_target(layer, labeled, subsample), std::move(kernels)};
}

TargetDomain rescale_target(const TargetDomain& target, Scaling scaling) {
  const std::shared_ptr<const Layer> layer = target.layer->with_scaling(std::move(scaling));
  return make_sampled_target(*layer, target.labeled,
                             subsample_design(HiddenLayerDesign(*layer, target.labeled)), layer);
}

TargetDomain propagate_target(const TargetDomain& target, const Dataset& unlabeled,
                              const PriorStandardization& standardization) {
  const Index label_count = target.labeled.row_count();
  const auto graph = std::make_shared<const LabelPropagation>(
      *target.layer, std::array{target.labeled, unlabeled}, standardization);
  const std::shared_ptr<const Design> denoised = graph->denoise_leading_rows(
      label_count, std::min(double(label_count) / kFullDenoisingLabelCount, 1.0));
  return {.corrected_layer = target.corrected_layer,
          .layer = target.layer,
          .labeled = target.labeled,
          .design = denoised,
          .subsample = subsample_design(*denoised),
          .graph = graph};
}

Row compute_target_mean(const TargetDomain& target) {
  if (target.graph) return target.graph->mean();
  if (target.design == target.subsample) return target.subsample->compute_means().features;
  return subsample_design(*target.design, kMaxTargetMeanRows)->compute_means().features;
}

OutputLayer fit_target_classifier(const TargetDomain& target, const Design* pseudo_observations,
                                  const FitFunction& fit, bool use_mixed_precision) {
  const auto fit_and_refine = [&](const Design& design) {
    OutputLayer model = fit(design);
    if (!target.graph) return model;
    return target.graph->refine_model(
        std::move(model), std::span(target.labeled.labels.classes, target.labeled.row_count()),
        [&](const Design& centroids) { return fit(StackedDesign(design, centroids)); },
        use_mixed_precision);
  };
  if (pseudo_observations == nullptr) return fit_and_refine(*target.design);
  return fit_and_refine(StackedDesign(*target.design, *pseudo_observations));
}

}  // namespace telm
