#include "adaptation/hypotheses.hpp"

#include "adaptation/new_classes.hpp"
#include "adaptation/no_change.hpp"
#include "drift/correction.hpp"
#include "drift/moment_matching.hpp"
#include "selection/defaults.hpp"

namespace telm {
namespace {

struct InputCorrection {
  Scaling scaling;
  double log_prior;
};

// Whether y varies enough for the labeled rows' moments to be those of the whole target.
bool has_varied_labels(const KernelMatrices& kernels) {
  const Matrix y = kernels.y.transpose();
  const Column sample_weight = kernels.sample_weight;
  const Matrix squares = (y.rowwise() - compute_weighted_mean(y, sample_weight)).cwiseAbs2();
  return compute_weighted_mean(squares, sample_weight).mean() > kMinRepresentativeVariance;
}

// Each correction, unless it is a change of unit, is multiplied by `change_probability`.
std::vector<InputCorrection> list_input_corrections(const SupervisedProblem& problem,
                                                    const Hypothesis& uncorrected,
                                                    double change_probability) {
  if (!problem.options.allow_rescaling) return {};
  const Scaling& scaling = problem.source_layer.scaling();
  const auto statistics = problem.source.get_feature_statistics(scaling);
  const Dataset labeled =
      drop_new_class_rows(uncorrected.target.labeled, problem.source).subsample(kMaxScalingRows);
  if (!statistics || labeled.row_count() == 0) return {};
  const bool is_classification = labeled.labels.is_classification();
  std::vector<InputCorrection> corrections;
  if (auto shifted = is_classification
                         ? estimate_classification_offset(scaling, *statistics, labeled)
                         : estimate_regression_offset(scaling, *statistics, labeled)) {
    shifted->center = scaling.center + change_probability * (shifted->center - scaling.center);
    corrections.push_back({.scaling = std::move(*shifted), .log_prior = 0});
  }
  if (problem.unlabeled || has_varied_labels(uncorrected.kernels)) {
    std::vector<Dataset> datasets{labeled};
    if (problem.unlabeled) datasets.push_back(*problem.unlabeled);
    const MomentCorrection matching = estimate_moment_correction(scaling, *statistics, datasets);
    const double regression_log_prior = matching.has_extreme_gain() ? kUnitChangeLogPrior : 0;
    if (problem.unlabeled || matching.has_extreme_gain()) {
      corrections.push_back(
          {.scaling = apply_moment_correction(scaling, *statistics, matching, change_probability),
           .log_prior =
               is_classification ? kClassificationMatchingLogPrior : regression_log_prior});
    }
  }
  std::erase_if(corrections, [](const InputCorrection& correction) {
    return !is_finite(correction.scaling.center) || !is_finite(correction.scaling.scale);
  });
  return corrections;
}

void append_output_corrections(std::vector<Hypothesis>& hypotheses,
                               const PriorStandardization& standardization) {
  const std::size_t layer_count = hypotheses.size();
  for (std::size_t i = 0; i < layer_count; ++i) {
    for (auto& correction : list_output_corrections(hypotheses[i].kernels, standardization)) {
      Hypothesis corrected = hypotheses[i];
      correction.apply_to(corrected.kernels);
      corrected.log_prior += kUnitChangeLogPrior;
      corrected.output_correction = std::move(correction);
      hypotheses.push_back(std::move(corrected));
    }
  }
}

}  // namespace

GpPosterior shrink_source_scale(GpPosterior posterior, const Dataset& labeled) {
  const Index class_count = labeled.labels.stratum_count();
  if (class_count < 2) return posterior;
  // q = (1 / sum_c p_c^2 - 1) / (C - 1), for the labels' class proportions p.
  const Column class_weights = labeled.compute_stratum_weights();
  const double balance =
      (1 / (class_weights / class_weights.sum()).squaredNorm() - 1) / double(class_count - 1);
  const auto label_count = double(labeled.row_count());
  const double factor = 1 - kMaxSourceScaleReduction * balance * label_count /
                                (label_count + kHalfReductionLabelCount);
  posterior.mean.source_scale *= factor;
  posterior.mode.source_scale *= factor;
  return posterior;
}

HypothesisSelection select_hypothesis(const SupervisedProblem& problem,
                                      const PriorStandardization& standardization) {
  auto [target, kernels] = downweight_outliers(problem, standardization);
  Row source_fractions =
      compute_source_fractions(problem.source, target.labeled, kernels, standardization);
  std::vector<Hypothesis> hypotheses;
  hypotheses.push_back({.target = target, .kernels = std::move(kernels)});
  for (auto& [scaling, log_prior] :
       list_input_corrections(problem, hypotheses.front(), 1 - source_fractions.minCoeff())) {
    const TargetDomain rescaled = rescale_target(target, std::move(scaling));
    hypotheses.push_back({.target = rescaled,
                          .kernels = KernelMatrices(*rescaled.subsample, standardization),
                          .log_prior = log_prior});
  }
  // A layer that saturates, or that shrinks the rows to a point, makes distinct rows look alike.
  double effective_count = 1;
  for (const Hypothesis& hypothesis : hypotheses) {
    effective_count = std::max(effective_count, compute_effective_row_count(hypothesis.kernels));
  }
  append_output_corrections(hypotheses, standardization);

  // Without tempering, replicates of one standard would be strong evidence for a constant model.
  const Index row_count = target.subsample->shape().row_count;
  const bool is_tempered = !standardization.is_classification && row_count < kLargeSampleRows;
  const double power = is_tempered ? effective_count / double(row_count) : 1;
  std::vector<GpPosterior> posteriors;
  posteriors.reserve(hypotheses.size());
  Column log_posterior(std::ssize(hypotheses));
  for (Index i = 0; const Hypothesis& hypothesis : hypotheses) {
    posteriors.push_back(
        compute_posterior(hypothesis.kernels, standardization, problem.source, power));
    const auto& correction = hypothesis.output_correction;
    log_posterior[i++] = hypothesis.log_prior + posteriors.back().log_marginal_likelihood +
                         (correction ? power * correction->compute_log_jacobian(row_count) : 0);
  }
  Index best = 0;
  log_posterior.maxCoeff(&best);
  return {.hypothesis = std::move(hypotheses[best]),
          .posterior = shrink_source_scale(posteriors[best], target.labeled),
          .source_fractions = std::move(source_fractions),
          .effective_row_count = effective_count};
}

}  // namespace telm
