// The parameters of a hidden layer, and the sampling of random orthogonal ones.
#pragma once

#include "hidden/layer.hpp"

namespace telm {

struct LayerParameters {
  Activation activation = Activation::sigmoid;
  Row bias;
  // Either a dense W, feature_count x node_count, which must outlive every layer made from it,
  Strided<const double> input_weights;
  // or the arguments of make_hadamard_projection.
  Matrix signs;
  Row input_signs;
  double gain = 2;
  LinearNodes linear;

  [[nodiscard]] bool is_orthogonal() const { return input_weights.data == nullptr; }

  [[nodiscard]] std::shared_ptr<const Layer> make_layer(Scaling scaling) const;
};

// The length of the Hadamard transform, a power of two.
Index get_transform_length(Index feature_count, Index node_count);

// Random signs and a standard normal bias. They are drawn here because seeding a NumPy generator
// is slow relative to a small fit.
LayerParameters draw_orthogonal_parameters(std::uint64_t seed, Index feature_count,
                                           Index node_count);

}  // namespace telm
