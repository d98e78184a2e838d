// The statistics through which a source enters a target's fit. Their size is O(nodes x outputs).
#pragma once

#include <optional>

#include "hidden/layer.hpp"
#include "model/output_layer.hpp"
#include "ridge/ridge.hpp"
#include "source/defaults.hpp"
#include "source/feature_statistics.hpp"
#include "source/transfer_options.hpp"

namespace telm {

// H and Y are the source's activations and outputs, centered if `is_centered`.
struct SourceStatistics {
  bool is_centered = true;  // whether the model has an intercept
  Moments moments;
  Matrix basis;         // U, rank x nodes: orthonormal rows that span the output weights
  Matrix coefficients;  // outputs x rank: output_weights = coefficients U
  Matrix fitted_gram;   // (H U^T)^T (H U^T)
  Matrix fitted_cross;  // Y^T (H U^T)
  // The estimated relative error of the basis and the scores; 0 after a direct solve.
  double solve_error = 0;

  // These three come from the leave-one-out search, which is skipped if every parameter is given.
  Row loo_errors{};         // each output's, as a fraction of its variance
  double linear_ratio = 0;  // the linear nodes' total variance over the nonlinear nodes'
  std::optional<FeatureStatistics> feature_statistics{};

  double loo_accuracy = 0;  // of a classifier; 0 if unknown: see estimate_accuracy
  // Rows are duplicates if their nonlinear nodes, scaled to a total variance of 1, are within this
  // squared distance. distinct_fraction of the search's rows are not duplicates of an earlier one.
  double duplicate_radius = 0;
  double distinct_fraction = 1;

  // These are empty unless the rows had groups. The rows are fractions of each output's variance.
  Row out_of_group_errors{};  // the mean squared residual, which includes each group's offset
  Row group_mean_variance{};  // the variance of the groups' means of y
  // Regression only: the learned hyperprior of all outputs, candidates x source scales.
  Matrix log_prior{};

  // Of the source's model.
  std::optional<Uncertainty> uncertainty{};
  double temperature = 1;

  [[nodiscard]] bool has_groups() const { return out_of_group_errors.size() > 0; }

  [[nodiscard]] Matrix compute_output_weights() const { return matmul(coefficients, basis); }

  // The source's model. If `factors` is not empty, it multiplies each output's weights.
  [[nodiscard]] OutputLayer make_output_layer(const Row& factors = {}) const;

  // `loo_errors` if present, and otherwise an estimate from the training residuals.
  [[nodiscard]] Row estimate_output_errors() const;

  // `loo_accuracy` if present, and otherwise an estimate from the errors.
  [[nodiscard]] double estimate_accuracy() const;

  // Each output's error in a new domain, and the variance of its mean between domains, as fractions
  // of its variance. Without groups: its error plus kUnmeasuredDomainError, and 0.
  [[nodiscard]] Row estimate_new_domain_error() const;
  [[nodiscard]] Row get_y_mean_variance() const;

  // `feature_statistics` if present, and otherwise only the mean, if `scaling` centers the rows.
  [[nodiscard]] std::optional<FeatureStatistics> get_feature_statistics(
      const Scaling& scaling) const;

  // The total variance of the activations, which is the natural unit of alpha, or 1 if they are
  // constant; and the nonlinear nodes' part of it.
  [[nodiscard]] double hidden_variance() const;
  [[nodiscard]] double nonlinear_variance() const { return hidden_variance() / (1 + linear_ratio); }

  // The factor by which a target fit with `l2_penalty` amplifies errors in the source's scores.
  [[nodiscard]] double estimate_error_amplification(double l2_penalty) const;
};

SourceStatistics compute_source_statistics(const RidgeFit& fit, bool is_centered);

// Solves to the accuracy that `transfer` needs.
std::pair<RidgeFit, SourceStatistics> solve_source(const Design& design,
                                                   const RidgeOptions& options,
                                                   const TransferOptions& transfer);

// Throws std::invalid_argument if source.solve_error is too large for a target fit with `transfer`
// to meet the tolerance of its precision.
void require_source_accuracy(const SourceStatistics& source, const TransferOptions& transfer,
                             bool use_mixed_precision);

}  // namespace telm
