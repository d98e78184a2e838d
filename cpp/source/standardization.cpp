#include "source/standardization.hpp"

#include "source/defaults.hpp"

namespace telm {

PriorStandardization::PriorStandardization(const SourceStatistics& source, const Layer& layer,
                                           bool is_classification, Index output_count,
                                           double mean_sample_weight)
    : is_classification(is_classification),
      mean_sample_weight(mean_sample_weight),
      center{.features = source.moments.mean, .y = Row::Constant(output_count, -1)},
      n_linear(source.linear_ratio > 0 ? layer.linear_node_count() : 0),
      nonlinear_variance(source.nonlinear_variance()),
      linear_variance(n_linear > 0 ? source.linear_ratio * nonlinear_variance : 1),
      node_scale(Row::Constant(layer.node_count(), 1 / std::sqrt(nonlinear_variance))),
      output_scale(Row::Ones(output_count)),
      source_weights(Matrix::Zero(output_count, layer.node_count())),
      source_intercept(Row::Zero(output_count)),
      noise_floor(is_classification ? kNoiseFloor : kRegressionNoiseFloor),
      source_noise_variance(source.estimate_output_errors().mean() + noise_floor) {
  const Moments& moments = source.moments;
  const Index source_output_count = moments.y_mean.size();
  auto y_center = center.y.head(source_output_count);
  y_center = moments.y_mean;
  node_scale.tail(n_linear).setConstant(1 / std::sqrt(linear_variance));
  const Row y_std = moments.compute_y_std();
  for (Index c = 0; c < source_output_count; ++c) {
    if (has_output_variance(y_std[c] * y_std[c], moments.y_mean[c])) output_scale[c] = y_std[c];
  }
  if (is_classification) {
    // The classes share one scale. Separate scales would give rare classes more weight.
    const double total_variance = std::max(y_std.squaredNorm(), kMinClassVariance);
    output_scale.setConstant(std::sqrt(total_variance / double(output_count)));
    y_center.setConstant(2 / double(source_output_count) - 1);
    source_intercept.head(source_output_count) = (moments.y_mean - y_center) / output_scale[0];
  }
  source_weights.topRows(source_output_count) =
      output_scale.head(source_output_count).cwiseInverse().asDiagonal() *
      source.compute_output_weights() * node_scale.cwiseInverse().asDiagonal();
  packed_weights = Panels<double>(source_weights);
}

Matrix PriorStandardization::standardize_activations(Strided<const double> activations) const {
  Matrix standardized(activations.rows, activations.cols);
  parallel_for(
      activations.rows, estimate_pass_flops(activations.rows, activations.cols), [&](Index i) {
        standardized.row(i) = (map(activations).row(i) - center.features).cwiseProduct(node_scale);
      });
  return standardized;
}

}  // namespace telm
