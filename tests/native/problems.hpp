// Small layers and feature matrices for the checks.
#pragma once

#include "hidden/layer.hpp"
#include "support.hpp"

namespace telm::checks {

inline FeatureMatrix make_dense_features(Input<double> rows) {
  FeatureMatrix features;
  features.rows = rows.rows;
  features.cols = rows.cols;
  features.data = reinterpret_cast<const std::byte*>(rows.data);
  features.row_bytes = rows.row_stride * Index(sizeof(double));
  features.col_bytes = rows.col_stride * Index(sizeof(double));
  return features;
}

// A random layer, and a reference implementation of it.
struct TestLayer {
  Scaling scaling;
  Matrix weights;  // feature_count x node_count
  Row bias;
  Activation activation;
  std::shared_ptr<const Layer> layer;

  TestLayer(Index feature_count, Index node_count, Activation function = Activation::sigmoid,
            RowNorm norm = RowNorm::none, bool is_hadamard = false);
  [[nodiscard]] Matrix compute_outputs(const Matrix& rows) const;
};

}  // namespace telm::checks
