// The hidden layer, h = activation(scaling(x) W + bias). All three steps run on a few rows at a
// time, while those are in cache.
#pragma once

#include <memory>

#include "data/scaling.hpp"
#include "hidden/activation.hpp"
#include "hidden/projection.hpp"
#include "platform/lazy.hpp"

namespace telm {

// The last `count` nodes have no bias and no activation: they output gain * scaling(x) W. Their
// first index is a multiple of kLinearNodeStep, which is one cache line of floats.
struct LinearNodes {
  Index count = 0;
  double gain = 1;
};
constexpr Index kLinearNodeStep = 16;

class Layer {
 public:
  Layer(Scaling scaling, std::shared_ptr<const Projection> projection, const Row& bias,
        Activation activation, LinearNodes linear = {});

  // A layer with the same W and bias and another scaling.
  [[nodiscard]] std::shared_ptr<const Layer> with_scaling(Scaling scaling) const;

  [[nodiscard]] Index feature_count() const { return fused_scaling_.center.size(); }
  [[nodiscard]] Index node_count() const { return bias_.view().cols; }
  [[nodiscard]] const Scaling& scaling() const { return scaling_; }
  [[nodiscard]] Index linear_node_count() const { return linear_.count; }
  [[nodiscard]] double estimate_flops_per_row(const FeatureMatrix& features) const;

  // Call outside parallel loops, before computing rows of `features` in that type.
  void prepare(const FeatureMatrix& features, bool use_double) const;

  // Writes the outputs of a few rows into rows of a Buffer, and returns each row's estimated
  // root mean square preactivation. A row's outputs do not depend on the other rows.
  template <class T>
  Column compute(const FeatureMatrix& features, RowIndices indices, Strided<T> out) const;

  // The root mean square error of outputs computed in float; infinite outside float's range.
  [[nodiscard]] double estimate_rounding_error(double preactivation_rms) const;
  // The typical magnitude of the outputs.
  [[nodiscard]] double estimate_output_scale(double preactivation_rms) const;

  // Writes W, feature_count x node_count, explicitly.
  void write_input_weights(Strided<double> out) const;

  // Computes all the rows in parallel. `out` need not be a Buffer.
  template <class T>
  void transform(const FeatureMatrix& features, Strided<T> out) const;

 private:
  template <class T>
  void project_dense(const FeatureMatrix& features, RowIndices indices, Strided<T> out,
                     double* preactivation_rms) const;
  template <class T>
  void project_sparse(const FeatureMatrix& features, RowIndices indices, Strided<T> out,
                      double* preactivation_rms) const;

  Scaling scaling_;
  Scaling fused_scaling_;  // scaling_ times the projection's input scale
  std::shared_ptr<const Projection> projection_;
  Activation activation_;
  LinearNodes linear_;
  Buffer<double> bias_;
  Buffer<float> float_bias_;
  double bias_rms_;
  // Centering would make a sparse row dense, so (center * scale) W is subtracted from its outputs.
  Lazy<Row> projected_center_;
};

}  // namespace telm
