#include "adaptation/no_change.hpp"

#include "adaptation/defaults.hpp"
#include "adaptation/pseudo_observations.hpp"

namespace telm {
namespace {

// (C - 1) times the probability that two source rows of different classes are both of classes with
// labels, since a decision boundary needs labels on both sides. Empty if a class is new.
std::optional<double> count_observed_boundaries(const SourceStatistics& source,
                                                const Dataset& labeled) {
  const Column proportions = compute_class_proportions(source);
  if (labeled.labels.output_count > proportions.size()) return {};
  const Column class_weights = labeled.compute_stratum_weights();
  if ((class_weights.array() > 0 && proportions.array() <= kMinClassProportion).any()) return {};
  const auto sum_pairs = [](const Column& p) { return p.sum() * p.sum() - p.squaredNorm(); };
  const double coverage = sum_pairs((class_weights.array() > 0).select(proportions, 0.0)) /
                          std::max(sum_pairs(proportions), kMinClassProportion);
  return double(proportions.size() - 1) * std::max(coverage, kMinBoundaryCoverage);
}

// Each output's error if nothing has changed. Without groups the source's own estimate can be far
// off, so it is averaged geometrically with the residuals' variance, if that is smaller.
Row estimate_unchanged_errors(const SourceStatistics& source, const Matrix& residuals,
                              const Column& sample_weight) {
  Row errors = source.estimate_output_errors();
  const double bessel_divisor = 1 - (sample_weight / sample_weight.sum()).squaredNorm();
  if (source.has_groups() || bessel_divisor < kMinBesselDivisor) return errors;
  const Matrix squares =
      (residuals.rowwise() - compute_weighted_mean(residuals, sample_weight)).cwiseAbs2();
  const Row variances = compute_weighted_mean(squares, sample_weight) / bessel_divisor;
  return errors.cwiseProduct(errors.cwiseMin(variances)).cwiseSqrt();
}

}  // namespace

double compute_effective_row_count(const KernelMatrices& kernels) {
  constexpr double kMinExponent = -50;  // avoids subnormal numbers
  const Row squared_norms = kernels.nonlinear_kernel.diagonal();
  double effective_count = 0;
  for (Index i = 0; i < squared_norms.size(); ++i) {
    const Row squared_distances =
        (squared_norms - 2 * kernels.nonlinear_kernel.row(i)).array() + squared_norms[i];
    effective_count +=
        1 / (-squared_distances.array() / kErrorCorrelationWidth).max(kMinExponent).exp().sum();
  }
  return effective_count;
}

Row compute_source_fractions(const SourceStatistics& source, const Dataset& labeled,
                             const KernelMatrices& kernels,
                             const PriorStandardization& standardization) {
  const Matrix residuals = (kernels.y - kernels.source_scores).transpose();
  const Column sample_weight = kernels.sample_weight;
  const double floor = standardization.noise_floor;
  Row error_ratios =
      compute_weighted_mean(Matrix(residuals.cwiseAbs2()), sample_weight).array() + floor;
  double odds_factor = compute_large_sample_factor(labeled.row_count());
  if (standardization.is_classification) {
    const std::optional<double> boundary_count = count_observed_boundaries(source, labeled);
    if (!boundary_count) return Row::Zero(error_ratios.size());
    odds_factor *= *boundary_count;
    error_ratios.setConstant(error_ratios.mean() / standardization.source_noise_variance);
  } else {
    error_ratios.array() /=
        estimate_unchanged_errors(source, residuals, sample_weight).array() + floor;
  }
  const double m = compute_effective_row_count(kernels);
  const Row excess_errors =
      (m * (error_ratios.array() - 1).max(0) + kExcessErrorPriorRows * kPriorExcessError) /
      (m + kExcessErrorPriorRows);
  const Row fractions = 1 / (1 + odds_factor * m * excess_errors.array());
  return fractions.array().isFinite().select(fractions, 0.0);  // overflow is evidence of a change
}

void average_with_source(OutputLayer& model, const PriorStandardization& standardization,
                         const Row& source_fractions) {
  const Row factors = source_fractions.cwiseProduct(standardization.output_scale);
  const Matrix source_weights = factors.asDiagonal() * standardization.source_weights *
                                standardization.node_scale.asDiagonal();
  const Row adapted_fractions = 1 - source_fractions.array();
  model.output_weights = adapted_fractions.asDiagonal() * model.output_weights + source_weights;
  model.intercept = adapted_fractions.cwiseProduct(model.intercept) +
                    factors.cwiseProduct(standardization.source_intercept) +
                    source_fractions.cwiseProduct(standardization.center.y) -
                    matmul(standardization.center.features, source_weights.transpose());
}

Matrix compute_averaged_loo_residuals(const KernelMatrices& kernels, const GpPrior& prior,
                                      const Row& source_fractions) {
  const Matrix residuals = kernels.compute_loo_residuals(prior);
  return residuals +
         source_fractions.asDiagonal() * (kernels.y - kernels.source_scores - residuals);
}

}  // namespace telm
