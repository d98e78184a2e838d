#include "source/statistics.hpp"

#include <stdexcept>
#include <string>

#include "linalg/whitening.hpp"
#include "platform/format_number.hpp"
#include "selection/defaults.hpp"

namespace telm {
namespace {

struct SourceDecomposition {
  SourceStatistics statistics;
  Matrix combination_matrix;  // rank x outputs: basis = combination_matrix output_weights
};

SourceDecomposition decompose_source(const RidgeFit& fit, bool is_centered) {
  const Moments& moments = fit.moments;
  // Adding mean_term_weight mean^T mean to a centered moment gives the uncentered one.
  const double mean_term_weight = is_centered ? 0 : moments.total_weight;
  const Row& y_mean = moments.y_mean;
  const Matrix y_gram = moments.y_gram + mean_term_weight * matmul(y_mean.transpose(), y_mean);
  Column y_squared_norms = y_gram.diagonal();
  for (Index c = 0; c < y_gram.rows(); ++c) {
    if (!has_output_variance(y_squared_norms[c] / moments.total_weight, y_mean[c])) {
      y_squared_norms[c] = 0;  // that of a constant output is rounding error
    }
  }

  // The rank is first limited by that of Y, which is exact, since errors in the weights could look
  // like another direction. The second pass restores the orthogonality lost to rounding.
  const Row weight_squared_norms = fit.output_weights.rowwise().squaredNorm();
  Matrix combination = compute_whitening_matrix(y_gram, y_squared_norms);
  Matrix basis = matmul(combination, fit.output_weights);
  for (int pass = 0; pass < 2; ++pass) {
    const Matrix gram = matmul(basis, basis.transpose());
    const Column reference_norms =
        pass == 0 ? sum_squared_terms(combination, weight_squared_norms) : gram.diagonal();
    const Matrix whitening = compute_whitening_matrix(gram, reference_norms);
    combination = matmul(whitening, combination);
    basis = matmul(whitening, basis);
  }

  const Row mean_coordinates = matmul(moments.mean, basis.transpose());
  const Matrix fitted_gram = matmul(matmul(combination, fit.fitted_left),
                                    matmul(combination, fit.fitted_right).transpose());
  SourceStatistics source{.is_centered = is_centered,
                          .moments = moments,
                          .basis = basis,
                          .coefficients = matmul(fit.output_weights, basis.transpose()),
                          .fitted_gram = (fitted_gram + fitted_gram.transpose()) / 2,
                          .fitted_cross = matmul(moments.cross_moment, basis.transpose())};
  source.fitted_gram += mean_term_weight * matmul(mean_coordinates.transpose(), mean_coordinates);
  source.fitted_cross += mean_term_weight * matmul(y_mean.transpose(), mean_coordinates);
  return {.statistics = std::move(source), .combination_matrix = std::move(combination)};
}

double estimate_score_amplification(double activation_variance, double l2_penalty) {
  return std::max(std::sqrt(kAmplificationOnsetAlpha * activation_variance / l2_penalty), 1.0);
}

// The factor by which a target fit with `transfer` amplifies the relative error of the source's
// solve. It is infinite if the source needs a direct solve.
double estimate_transfer_amplification(const SourceStatistics& source, const Matrix& combination,
                                       const TransferOptions& transfer) {
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  if (combination.rows() == 0) return 1;
  // The default transfer uses the output weights directly, not their basis.
  if (source.is_centered && transfer.is_default()) return 1;
  const Column cancellation =
      sum_squared_terms(combination, source.coefficients.rowwise().squaredNorm());
  if (cancellation.maxCoeff() > kMaxBasisCancellation) return kInfinity;

  const auto& [alpha, source_weight, alignment_weight] = transfer.parameters;
  const bool is_paper = transfer.alignment == Alignment::paper;
  const double condition_number =
      source.coefficients.norm() * combination.norm() / double(combination.rows());
  double amplification =
      is_paper ? kPaperAmplification * std::max(condition_number / kPaperConditionThreshold, 1.0)
               : 1;
  if (alpha) {
    // The prior's precision is l2_penalty outside the basis, and at least basis_precision in it.
    // Errors in the basis are amplified by the square root of their ratio.
    const double gamma = alignment_weight.value_or(0);
    const double l2_penalty = *alpha + gamma;
    const double min_diagonal = std::max(source.fitted_gram.diagonal().minCoeff(), 0.0);
    const double basis_precision = *alpha + (is_paper ? kPaperPrecisionFraction * gamma
                                                      : source_weight.value_or(0) * min_diagonal);
    // The linear nodes span few directions, which the data determine, so they amplify nothing.
    const double fit_amplification =
        std::max(estimate_score_amplification(source.nonlinear_variance(), l2_penalty),
                 std::sqrt(l2_penalty / basis_precision) / 2);
    amplification = amplification * fit_amplification *
                    std::max(fit_amplification / kMaxLinearAmplification, 1.0);
  }
  return amplification < kMaxAmplification ? amplification : kInfinity;
}

}  // namespace

double SourceStatistics::hidden_variance() const {
  const double variance = moments.scatter_trace / moments.total_weight;
  return has_row_variance(variance, moments.mean) ? variance : 1;
}

OutputLayer SourceStatistics::make_output_layer(const Row& factors) const {
  Matrix output_weights = compute_output_weights();
  if (factors.size() > 0) output_weights = factors.asDiagonal() * output_weights;
  const Row intercept = is_centered || factors.size() > 0
                            ? Row(moments.y_mean - matmul(moments.mean, output_weights.transpose()))
                            : Row::Zero(output_weights.rows());
  return {.output_weights = std::move(output_weights),
          .intercept = intercept,
          .output_scale = moments.compute_y_std()};
}

Row SourceStatistics::estimate_output_errors() const {
  if (loo_errors.size() > 0) return loo_errors;
  // |y|^2 - |y - f|^2 = 2 y . f - |f|^2, for the fitted values f.
  const Column explained_sum_of_squares =
      compute_row_dots(coefficients, 2 * fitted_cross - matmul(coefficients, fitted_gram));
  return (1 - divide_or_zero(explained_sum_of_squares, moments.y_gram.diagonal()).array())
      .max(kMinUnvalidatedError)
      .min(1);
}

double SourceStatistics::estimate_accuracy() const {
  if (loo_accuracy > 0) return loo_accuracy;
  // 1 - e^2 (1 - 1 / C), which is 1 at e = 0 and the accuracy of chance at e = 1.
  const Row errors = estimate_output_errors();
  return 1 - errors.cwiseAbs2().mean() * (1 - 1 / double(errors.size()));
}

Row SourceStatistics::estimate_new_domain_error() const {
  if (has_groups()) return out_of_group_errors;
  return estimate_output_errors().array() + kUnmeasuredDomainError;
}

Row SourceStatistics::get_y_mean_variance() const {
  return has_groups() ? group_mean_variance : Row::Zero(moments.y_mean.size());
}

std::optional<FeatureStatistics> SourceStatistics::get_feature_statistics(
    const Scaling& scaling) const {
  if (feature_statistics || scaling.center.isZero(0)) return feature_statistics;
  return FeatureStatistics{.mean = scaling.center,
                           .stddev = 0 * scaling.center,
                           .slopes = Matrix(0, scaling.center.size()),
                           .y_mean = moments.y_mean,
                           .row_count = kSearchRows};
}

double SourceStatistics::estimate_error_amplification(double l2_penalty) const {
  return estimate_score_amplification(hidden_variance(), l2_penalty);
}

SourceStatistics compute_source_statistics(const RidgeFit& fit, bool is_centered) {
  return decompose_source(fit, is_centered).statistics;
}

std::pair<RidgeFit, SourceStatistics> solve_source(const Design& design,
                                                   const RidgeOptions& options,
                                                   const TransferOptions& transfer) {
  const bool is_centered = options.intercept_alpha == 0;
  // The last iterate's decomposition is reused if the solver returns that iterate.
  std::optional<SourceDecomposition> cached;
  Matrix cached_weights;
  RidgeFit fit = solve_ridge(design, options, [&](const RidgeFit& iterate) {
    cached_weights = iterate.output_weights;
    const auto& [statistics, combination] = cached.emplace(decompose_source(iterate, is_centered));
    return AccuracyRequirement{
        .combinations = combination,
        .error_amplification = estimate_transfer_amplification(statistics, combination, transfer)};
  });
  SourceStatistics source = cached && cached_weights == fit.output_weights
                                ? std::move(cached->statistics)
                                : compute_source_statistics(fit, is_centered);
  source.solve_error = fit.summary.error_estimate;
  return {std::move(fit), std::move(source)};
}

void require_source_accuracy(const SourceStatistics& source, const TransferOptions& transfer,
                             bool use_mixed_precision) {
  if (source.solve_error == 0 || (use_mixed_precision && transfer.is_default())) return;
  if (!use_mixed_precision) {
    throw std::invalid_argument(
        "the source was fitted with precision='mixed'; fit it again for precision='double'");
  }
  const Matrix gram = matmul(source.coefficients, source.coefficients.transpose());
  const double error =
      source.solve_error * estimate_transfer_amplification(
                               source, compute_whitening_matrix(gram, gram.diagonal()), transfer);
  if (error <= kMaxAmplifiedError) return;
  throw std::invalid_argument(
      "alignment, alpha, source_weight and alignment_weight amplify the source's relative error in "
      "precision='mixed' from " +
      format_number(source.solve_error) + " to " + format_number(error) + ", above the limit of " +
      format_number(kMaxAmplifiedError) +
      "; fit the source again with these parameters, or with precision='double'");
}

}  // namespace telm
