// The standardized coordinates in which priors on a target's model are stated.
#pragma once

#include "source/statistics.hpp"

namespace telm {

// In these coordinates, one prior suits data of any scale: on the source, each output has a
// variance of 1, and the nonlinear and the linear nodes each have a total variance of 1. The
// target's rows have a mean sample weight of 1.
struct PriorStandardization {
  bool is_classification;
  double mean_sample_weight;  // of the target's rows
  Shift center;
  Index n_linear;
  double nonlinear_variance;  // total, before standardization
  double linear_variance;
  Row node_scale;                 // standardized h = (h - center.features) * node_scale
  Row output_scale;               // standardized y = (y - center.y) / output_scale
  Matrix source_weights;          // outputs x nodes, standardized
  Panels<double> packed_weights;  // source_weights, packed for matmul
  Row source_intercept;
  double noise_floor;
  double source_noise_variance;  // the source's error plus noise_floor

  // In regression, center.y is the source's mean. In classification, it is the mean under a uniform
  // distribution over the source's classes, so that shrinking the source's scores does not favor
  // frequent classes. It is -1 for a class that the source lacks.
  PriorStandardization(const SourceStatistics& source, const Layer& layer, bool is_classification,
                       Index output_count, double mean_sample_weight);

  [[nodiscard]] Index output_count() const { return output_scale.size(); }
  [[nodiscard]] Matrix standardize_activations(Strided<const double> activations) const;
  [[nodiscard]] Matrix compute_source_scores(const Matrix& standardized_activations) const {
    return matmul(standardized_activations, packed_weights).rowwise() + source_intercept;
  }
};

}  // namespace telm
