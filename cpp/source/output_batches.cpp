#include "source/output_batches.hpp"

#include "source/defaults.hpp"

namespace telm {

TrainingSums get_training_sums(const RidgeFit& fit) {
  return {.total_weight = fit.moments.total_weight,
          .y_squares = fit.moments.y_gram.diagonal(),
          .residual_squares = fit.compute_residual_sum_of_squares()};
}

Index get_batch_output_count(const Labels& labels, bool is_for_transfer) {
  if (is_for_transfer || labels.y == nullptr) return labels.output_count;
  return std::min(labels.output_count, kMaxBatchOutputs);
}

std::pair<OutputLayer, TrainingSums> solve_output_batches(const HiddenLayerDesign& design,
                                                          const RidgeOptions& options) {
  const Index output_count = design.shape().output_count;
  const Index node_count = design.shape().feature_count;
  // The weights, their copy for the caller, and one batch of y.
  require_memory(sizeof(double) * (2 * double(output_count) * double(node_count) +
                                   double(design.shape().row_count) * double(kMaxBatchOutputs)),
                 "a fit of " + std::to_string(output_count) + " outputs",
                 "use fewer hidden nodes or outputs");
  OutputLayer model{.output_weights = Matrix(output_count, node_count),
                    .intercept = Row(output_count),
                    .output_scale = Row(output_count)};
  TrainingSums sums{.y_squares = Row(output_count), .residual_squares = Row(output_count)};
  for (Index first = 0; first < output_count; first += kMaxBatchOutputs) {
    const Index count = std::min(kMaxBatchOutputs, output_count - first);
    const Matrix y = design.data().y().middleCols(first, count);
    Dataset batch = design.data();
    batch.labels.y = y.data();
    batch.labels.output_count = count;
    const RidgeFit fit =
        solve_ridge(HiddenLayerDesign(design.layer(), batch, design.counter()), options);
    model.output_weights.middleRows(first, count) = fit.output_weights;
    model.intercept.segment(first, count) = fit.intercept;
    model.output_scale.segment(first, count) = fit.moments.compute_y_std();
    model.solver_summary = fit.summary;
    const TrainingSums batch_sums = get_training_sums(fit);
    sums.total_weight = batch_sums.total_weight;
    sums.y_squares.segment(first, count) = batch_sums.y_squares;
    sums.residual_squares.segment(first, count) = batch_sums.residual_squares;
  }
  return {std::move(model), std::move(sums)};
}

}  // namespace telm
