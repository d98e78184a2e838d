#include "model/predictor.hpp"

#include <mutex>
#include <stdexcept>

#include "kernels/simd/vector.hpp"
#include "model/defaults.hpp"

namespace telm {

template <class T>
Predictor::ScaledWeights<T>::ScaledWeights(const Matrix& output_weights) {
  const ScaledRows<T> scaled(output_weights);
  rows = make_padded_buffer<T>(scaled.rows);
  scales = scaled.scales;
}

Predictor::Predictor(std::shared_ptr<const Layer> layer, const OutputLayer& output_layer,
                     bool use_mixed_precision)
    : layer_(std::move(layer)),
      float_weights_(output_layer.output_weights),
      double_weights_(output_layer.output_weights),
      intercept_(output_layer.intercept),
      temperature_(output_layer.temperature) {
  const Column norms = output_layer.output_weights.rowwise().norm();
  max_weight_norm_ = norms.maxCoeff();
  max_relative_weight_norm_ = divide_or_zero(norms, output_layer.output_scale).maxCoeff();
  use_float_ =
      use_mixed_precision && max_relative_weight_norm_ * kMinActivationError < kScoreTolerance;
}

bool Predictor::is_within_tolerance(double preactivation_rms, double max_abs_score) const {
  // Each lane accumulates node_count / kLanes terms, and its partial sum is on average half of the
  // total. Rounding the weights and reducing the lanes count as 5 more roundings.
  const double rounding_count = 5 + double(layer_->node_count()) / (2 * simd::kLanes<float>);
  const double summation_error = kFloatUnitRoundoff *
                                 layer_->estimate_output_scale(preactivation_rms) *
                                 std::sqrt(rounding_count);
  // The standard deviation of a score's error, per unit norm of the output's weights.
  const double error = std::sqrt(std::pow(layer_->estimate_rounding_error(preactivation_rms), 2) +
                                 summation_error * summation_error);
  return error * max_relative_weight_norm_ <= kScoreTolerance &&
         error * max_weight_norm_ <= kScoreTolerance * max_abs_score;
}

template <class T>
std::vector<Index> Predictor::score_rows(const ScaledWeights<T>& weights,
                                         const FeatureMatrix& features, const Index* indices,
                                         Index row_count, const Sink& sink) const {
  constexpr bool kIsDouble = std::is_same_v<T, double>;
  const Index node_count = layer_->node_count();
  const double flops_per_row =
      (layer_->estimate_flops_per_row(features) + double(node_count * output_count())) * sizeof(T) /
      4;
  std::vector<Index> inaccurate_rows;
  std::mutex inaccurate_rows_mutex;
  const auto score_batch = [&](Index first, Index size) {
    const std::vector<Index> rows = indices != nullptr
                                        ? std::vector(indices + first, indices + first + size)
                                        : make_index_range(first, size);
    const Buffer<T> activations(size, node_count);
    const Column preactivation_rms = layer_->compute(features, rows, activations.view());
    Matrix scores(size, output_count());
    dot_rows<T>(scores, activations.view(), weights.rows.view());
    for (auto row : scores.rowwise()) row = row.cwiseProduct(weights.scales) + intercept_;
    if (kIsDouble && !scores.allFinite()) {
      throw std::invalid_argument("X is too large in magnitude: the scores overflow float64");
    }
    for (Index i = 0; i < size; ++i) {
      const Eigen::Map<const Row> row(scores.row(i).data(), output_count());
      if (kIsDouble || (row.allFinite() &&
                        is_within_tolerance(preactivation_rms[i], row.cwiseAbs().maxCoeff()))) {
        sink(rows[i], row);
      } else {
        const std::scoped_lock lock(inaccurate_rows_mutex);
        inaccurate_rows.push_back(rows[i]);
      }
    }
  };
  layer_->prepare(features, kIsDouble);
  parallel_for_ranges(row_count, get_rows_per_task(row_count, flops_per_row),
                      double(row_count) * flops_per_row, score_batch);
  return inaccurate_rows;
}

void Predictor::score(const FeatureMatrix& features, const Sink& sink) const {
  if (!use_float_) {
    score_rows(double_weights_, features, nullptr, features.rows, sink);
    return;
  }
  const std::vector<Index> inaccurate_rows =
      score_rows(float_weights_, features, nullptr, features.rows, sink);
  if (inaccurate_rows.empty()) return;
  score_rows(double_weights_, features, inaccurate_rows.data(), std::ssize(inaccurate_rows), sink);
}

Row compute_class_probabilities(const Row& scores, double temperature) {
  const Row unnormalized = ((scores.array() - scores.maxCoeff()) / temperature).exp();
  return unnormalized / unnormalized.sum();
}

Row compute_label_probabilities(const Row& scores, double temperature) {
  return (2 / temperature * scores.array()).logistic();
}

}  // namespace telm
