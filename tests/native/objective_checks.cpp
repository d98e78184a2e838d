// Adaptation by TELM-OWA's objective, against its normal equations.
#include "adaptation/adapt.hpp"
#include "domains.hpp"

namespace telm::checks {
namespace {

Row compute_column_means(const Matrix& matrix) {
  return multiply_by_transpose(Matrix::Constant(1, matrix.rows(), 1 / double(matrix.rows())),
                               make_transpose(matrix));
}

// `matrix` minus the column means of `reference`.
Matrix center_columns(const Matrix& matrix, const Matrix& reference) {
  return add_scaled(matrix, -1, broadcast_row(compute_column_means(reference), matrix.rows()));
}

// With H and Y centered on the source's means, and the alignment matrix A formed explicitly, b
// minimizes |H_T b - Y_T|^2 + alpha |b|^2 + gamma |(I - A) b|^2 + lambda |H_S A b - Y_S|^2.
Matrix compute_reference_scores(const SourceFit& fit, const Domain& source, const Domain& target,
                                Alignment alignment, TransferParameters parameters,
                                const Domain& test_set) {
  const Matrix directions = make_transpose(
      alignment == Alignment::paper ? fit.output_layer.output_weights : fit.statistics->basis);
  const Matrix alignment_matrix = multiply_by_transpose(directions, directions);
  const Matrix identity_matrix = make_identity(alignment_matrix.rows());
  const Matrix residual = add_scaled(identity_matrix, -1, alignment_matrix);
  const Matrix aligned = multiply_by_transpose(
      alignment_matrix, center_columns(source.activations, source.activations));
  const Matrix precision =
      add_scaled(add_scaled(Matrix(parameters.alpha * identity_matrix), parameters.alignment_weight,
                            multiply_by_transpose(residual, residual)),
                 parameters.source_weight, multiply_by_transpose(aligned, aligned));
  const Matrix cross_moment =
      multiply_by_transpose(make_transpose(center_columns(source.y, source.y)), aligned);
  OutputLayer model = fit_reference_ridge(
      center_columns(target.activations, source.activations), center_columns(target.y, source.y),
      Column::Ones(target.y.rows()), precision, parameters.source_weight * cross_moment,
      parameters.l2_penalty() / fit.statistics->hidden_variance());
  model.intercept += compute_column_means(source.y);
  return compute_scores(model, center_columns(test_set.activations, source.activations));
}

void check_objective_minimum(Index node_count, Form form, bool use_mixed_precision) {
  set_current_case("objective", {node_count, Index(form), use_mixed_precision});
  const TestLayer test_layer(kDomainFeatureCount, node_count);
  const Domain source(test_layer, 129, 0);
  const Domain target(test_layer, 17, 0.3);
  const Domain test_set(test_layer, 49, 0.3);
  const SourceFit fit = fit_source(*source.design, make_fit_options(0.5, form, use_mixed_precision),
                                   TransferOptions{Alignment::paper, {}});
  for (const Alignment alignment : {Alignment::projection, Alignment::paper}) {
    const auto expect_minimum = [&](const PartialTransferParameters& parameters,
                                    const char* description) {
      const AdaptResult result =
          adapt(*fit.statistics, *test_layer.layer, target.design->data(), {},
                {.transfer = {alignment, parameters},
                 .form = form,
                 .use_mixed_precision = use_mixed_precision,
                 .allow_rescaling = false});
      expect_close(
          compute_scores(result.output_layer, test_set.activations),
          compute_reference_scores(fit, source, target, alignment, *result.parameters, test_set),
          get_score_tolerance(use_mixed_precision), description);
    };
    expect_minimum({.alpha = 0.3, .source_weight = 0.2, .alignment_weight = 1.5},
                   "adapt with fixed parameters");
    expect_minimum({.alpha = {}, .source_weight = {}, .alignment_weight = 0.5},
                   "adapt with selected parameters");
  }
}

}  // namespace

void check_objective() {
  check_each_solver([](Form form, bool use_mixed_precision) {
    for (const Index node_count : {1, 2, 17, 65}) {
      check_objective_minimum(node_count, form, use_mixed_precision);
    }
  });
}

}  // namespace telm::checks
