#include "adaptation/unsupervised.hpp"

#include "adaptation/defaults.hpp"
#include "adaptation/gp/posterior_mean.hpp"
#include "adaptation/label_propagation.hpp"
#include "drift/defaults.hpp"
#include "drift/detection.hpp"
#include "drift/moment_matching.hpp"
#include "drift/representative_rows.hpp"
#include "graph/defaults.hpp"
#include "model/calibration.hpp"
#include "source/defaults.hpp"
#include "source/gp/defaults.hpp"
#include "source/gp/hyperprior.hpp"

namespace telm {
namespace {

Matrix compute_standardized_activations(const Layer& layer, const Dataset& rows,
                                        const PriorStandardization& standardization) {
  return standardization.standardize_activations(
      StoredDesign(HiddenLayerDesign(layer, rows)).features());
}

struct UnlabeledTarget {
  Dataset rows;        // at most kMaxGraphRows
  Dataset subsample;   // at most kMaxLikelihoodRows of those
  Matrix activations;  // of the subsample on the source's layer, standardized
};

UnlabeledTarget make_unlabeled_target(const SourceStatistics& source, const Layer& layer,
                                      const Dataset& rows,
                                      const PriorStandardization& standardization) {
  const Dataset subsample = rows.subsample(kMaxLikelihoodRows);
  Matrix activations = compute_standardized_activations(layer, subsample, standardization);
  const std::vector<Index> indices = find_distinct_rows(source, standardization, activations);
  if (indices.empty()) {
    return {.rows = rows, .subsample = subsample, .activations = std::move(activations)};
  }
  const Dataset distinct = subsample.take(indices);
  Matrix distinct_activations(distinct.row_count(), activations.cols());
  for (Index i = 0; i < distinct.row_count(); ++i) {
    distinct_activations.row(i) = activations.row(indices[i]);
  }
  return {.rows = distinct, .subsample = distinct, .activations = std::move(distinct_activations)};
}

struct Matching {
  FeatureStatistics source;
  MomentCorrection correction;
};

// Empty if the scaling cannot be corrected.
std::optional<Matching> estimate_matching(const SourceStatistics& source, const Scaling& scaling,
                                          const Dataset& rows) {
  std::optional<FeatureStatistics> features = source.get_feature_statistics(scaling);
  if (!features) return {};
  MomentCorrection correction = estimate_moment_correction(scaling, *features, std::span(&rows, 1));
  if (is_single_operating_point(scaling, *features, correction)) return {};
  return Matching{.source = std::move(*features), .correction = std::move(correction)};
}

struct UnsupervisedProblem {
  const SourceStatistics& source;
  const Layer& source_layer;
  const AdaptOptions& options;
  const PriorStandardization& standardization;
  const UnlabeledTarget& target;
  DriftMeasure drift;

  [[nodiscard]] std::shared_ptr<const Layer> make_layer(const Matching& matching,
                                                        double fraction) const {
    return source_layer.with_scaling(apply_moment_correction(
        source_layer.scaling(), matching.source, matching.correction, fraction));
  }

  // The source's standardized scores of the subsample on `layer`.
  [[nodiscard]] Matrix compute_source_scores(const Layer& layer) const {
    return standardization.compute_source_scores(
        compute_standardized_activations(layer, target.subsample, standardization));
  }
};

// The mean squared distance from the source's scores s to the nearest class's -1/+1 encoding, which
// is |s + 1|^2 - 4 max(s), over the source's own error. It is a lower bound on the growth of the
// error, and does not depend on the class distribution.
double compute_quantization_ratio(const UnsupervisedProblem& problem) {
  const PriorStandardization& standardization = problem.standardization;
  const double output_scale = standardization.output_scale[0];
  const Matrix scores =
      (output_scale * standardization.compute_source_scores(problem.target.activations)).rowwise() +
      standardization.center.y;
  const double quantization_error =
      ((scores.array() + 1).square().rowwise().sum() - 4 * scores.rowwise().maxCoeff().array())
          .mean();
  return quantization_error / standardization.output_scale.squaredNorm() /
         standardization.source_noise_variance;
}

// The probability that the drift has harmed the source's classifier.
double compute_change_fraction(const UnsupervisedProblem& problem) {
  const double ratio = std::max(compute_quantization_ratio(problem), problem.drift.ratio);
  return 1 / (1 + std::pow(kHalfChangeRatio / ratio, kChangeOddsExponent));
}

Matrix compute_model_scores(const OutputLayer& model, Strided<const double> activations) {
  return matmul(activations, model.output_weights.transpose()).rowwise() + model.intercept;
}

// The fraction of the rows that have their highest score in the same column.
double compute_agreement(const Matrix& scores, const Matrix& other_scores) {
  Index agreement_count = 0;
  for (Index i = 0; i < scores.rows(); ++i) {
    Index predicted = 0;
    scores.row(i).maxCoeff(&predicted);
    if (other_scores(i, predicted) == other_scores.row(i).maxCoeff()) ++agreement_count;
  }
  return double(agreement_count) / double(scores.rows());
}

AdaptResult adapt_unsupervised_classifier(const UnsupervisedProblem& problem,
                                          std::optional<Matching> matching) {
  const PriorStandardization& standardization = problem.standardization;
  const bool has_extreme_gain = matching && matching->correction.has_extreme_gain();
  const double fraction = has_extreme_gain ? 1 : compute_change_fraction(problem);
  if (matching && !has_extreme_gain) {
    Row& shift = matching->correction.mean_shift;
    shift -= kClassShiftVariance / (kClassShiftVariance + problem.drift.ratio) *
             project_on_class_means(problem.source_layer.scaling(), matching->source, shift);
  }
  const auto layer = matching ? problem.make_layer(*matching, fraction) : nullptr;

  const LabelPropagation graph(layer ? *layer : problem.source_layer,
                               std::span(&problem.target.rows, 1), standardization);
  const OutputLayer source_model = problem.source.make_output_layer();
  OutputLayer model = source_model;
  if (const double weight = graph.compute_graph_fraction(source_model); weight > 0) {
    const auto fit = [&](const Design& centroids) {
      return fit_posterior_mean(centroids, standardization, make_midpoint_prior(standardization),
                                Form::dual, /*use_mixed_precision=*/false);
    };
    model.interpolate_toward(
        graph.refine_model(source_model, {}, fit, problem.options.use_mixed_precision), weight);
  }
  const Matrix scores = compute_model_scores(model, graph.activations());
  const double agreement =
      compute_agreement(scores, compute_model_scores(source_model, graph.activations()));
  model.temperature = match_temperature(scores, agreement * problem.source.estimate_accuracy());
  model.output_scale = Row::Ones(standardization.output_count());
  return {.output_layer = std::move(model), .parameters = {}, .layer = layer};
}

struct RegressorCorrection {
  std::shared_ptr<const Layer> layer{};  // null if it is the source's
  Row weight_factors{};                  // empty if they are 1
  Row squared_shift;                     // of the mean standardized score, under the matching
};

// Matches the features' means, which assumes that y's mean is the source's. The layer is kept if
// the target covers only a part of y's range, whose mean is unknown.
RegressorCorrection correct_regressor(const UnsupervisedProblem& problem, Matching matching) {
  const SourceStatistics& source = problem.source;
  // A narrower or wider range of y would change the variances too.
  matching.correction.moderate_log_gains.setZero();
  const Matrix scores = problem.compute_source_scores(*problem.make_layer(matching, 1));
  const Row mean = compute_mean_row(scores);
  const Row uncorrected_mean =
      compute_mean_row(problem.standardization.compute_source_scores(problem.target.activations));
  const Row squared_shift = (mean - uncorrected_mean).cwiseAbs2();
  // Var_T(f) / Var_S(f), with Var_S(f) = 1 - e.
  const Row variance_ratios =
      compute_mean_row(Matrix((scores.rowwise() - mean).cwiseAbs2())).array() /
      (1 - source.estimate_output_errors().array()).max(kNoiseFloor);
  if (!(variance_ratios.mean() > kMinScoreVarianceRatio) &&
      !matching.correction.has_extreme_gain()) {
    return {.squared_shift = squared_shift};
  }
  const double plausible_shift = kGroupMeanVarianceMultiple * source.get_y_mean_variance().sum();
  const double fraction =
      plausible_shift > 0 ? 1 - plausible_shift / (plausible_shift + squared_shift.sum()) : 1;
  return {.layer = problem.make_layer(matching, fraction),
          .weight_factors =
              kMaxScoreVarianceRatio / variance_ratios.array().max(kMaxScoreVarianceRatio),
          .squared_shift = squared_shift.cwiseMin(kMaxSquaredShiftOfY)};
}

AdaptResult adapt_unsupervised_regressor(const UnsupervisedProblem& problem,
                                         std::optional<Matching> matching) {
  const SourceStatistics& source = problem.source;
  const auto [layer, weight_factors, squared_shift] =
      matching
          ? correct_regressor(problem, std::move(*matching))
          : RegressorCorrection{.squared_shift = Row::Zero(problem.standardization.output_count())};
  OutputLayer model = source.make_output_layer(weight_factors);
  if (source.uncertainty) {
    // A shift of the features and a shift of y give the same rows, and are taken as equally likely.
    const Row error_variances = (source.estimate_new_domain_error() + squared_shift / 2)
                                    .cwiseProduct(model.output_scale.cwiseAbs2());
    const Scaling& source_scaling = problem.source_layer.scaling();
    model.uncertainty = make_target_uncertainty(*source.uncertainty, source_scaling,
                                                layer ? layer->scaling() : source_scaling,
                                                problem.target.subsample.features, error_variances);
  }
  return {.output_layer = std::move(model), .parameters = {}, .layer = layer};
}

}  // namespace

std::optional<AdaptResult> adapt_unsupervised(const SourceStatistics& source, const Layer& layer,
                                              const Dataset& unlabeled, bool is_classification,
                                              const AdaptOptions& options) {
  if (unlabeled.row_count() < kMinDriftTestRows) return {};
  const Index output_count = unlabeled.labels.output_count;
  const Index stored_row_count =
      is_classification ? std::min(unlabeled.row_count(), kMaxGraphRows) : kMaxLikelihoodRows;
  require_ridge_memory({.row_count = kDistillationRows,
                        .feature_count = layer.node_count(),
                        .output_count = output_count,
                        .flops_per_row = 0},
                       Form::dual, 2 * estimate_graph_bytes(stored_row_count, layer.node_count()));
  const PriorStandardization standardization(source, layer, is_classification, output_count, 1);
  const UnlabeledTarget target = make_unlabeled_target(
      source, layer, drop_corrupt_rows(unlabeled.subsample(kMaxGraphRows), layer.scaling()),
      standardization);
  const UnsupervisedProblem problem{
      .source = source,
      .source_layer = layer,
      .options = options,
      .standardization = standardization,
      .target = target,
      .drift = measure_drift(source, standardization, target.activations)};
  std::optional<Matching> matching;
  if (options.allow_rescaling) matching = estimate_matching(source, layer.scaling(), target.rows);
  const double tolerance =
      is_classification ? kClassificationDriftTolerance : kRegressionDriftTolerance;
  if (!problem.drift.exceeds(tolerance) && !(matching && matching->correction.has_extreme_gain())) {
    return {};
  }
  return is_classification ? adapt_unsupervised_classifier(problem, std::move(matching))
                           : adapt_unsupervised_regressor(problem, std::move(matching));
}

}  // namespace telm
