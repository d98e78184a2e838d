// Fused prediction: each batch of rows goes from features to scores while it is in cache.
// A Predictor is immutable, so threads can share one.
#pragma once

#include "hidden/layer.hpp"
#include "model/output_layer.hpp"

namespace telm {

class Predictor {
 public:
  // Receives the scores of one row. It is called from any thread, with the rows in any order.
  using Sink = std::function<void(Index row, Eigen::Map<const Row> scores)>;

  Predictor(std::shared_ptr<const Layer> layer, const OutputLayer& output_layer,
            bool use_mixed_precision);

  [[nodiscard]] Index feature_count() const { return layer_->feature_count(); }
  [[nodiscard]] Index output_count() const { return intercept_.size(); }
  [[nodiscard]] double temperature() const { return temperature_; }

  // In mixed precision, a row is recomputed in double if its own error estimate in float exceeds
  // the tolerance, so its scores do not depend on the other rows.
  void score(const FeatureMatrix& features, const Sink& sink) const;

 private:
  // output_weights = diag(scales) rows.
  template <class T>
  struct ScaledWeights {
    Buffer<T> rows;
    Row scales;
    explicit ScaledWeights(const Matrix& output_weights);
  };

  // Scores the rows in `indices`, or all `row_count` rows if it is null. Returns the indices of
  // those that exceed the tolerance in T, which `sink` does not receive.
  template <class T>
  std::vector<Index> score_rows(const ScaledWeights<T>& weights, const FeatureMatrix& features,
                                const Index* indices, Index row_count, const Sink& sink) const;
  [[nodiscard]] bool is_within_tolerance(double preactivation_rms, double max_abs_score) const;

  std::shared_ptr<const Layer> layer_;
  ScaledWeights<float> float_weights_;
  ScaledWeights<double> double_weights_;
  Row intercept_;
  double temperature_;
  double max_weight_norm_;           // max_c |output_weights_c|
  double max_relative_weight_norm_;  // max_c |output_weights_c| / output_scale_c
  bool use_float_;
};

// softmax(scores / temperature).
Row compute_class_probabilities(const Row& scores, double temperature);

// For multi-label outputs: each label is a two-class problem with the scores s and -s.
Row compute_label_probabilities(const Row& scores, double temperature);

}  // namespace telm
