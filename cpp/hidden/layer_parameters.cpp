#include "hidden/layer_parameters.hpp"

#include <bit>
#include <numbers>
#include <random>

#include "hidden/defaults.hpp"

namespace telm {
namespace {

// The engine is fixed by the C++ standard, but its distributions are not, so none is used.
void draw_signs(std::mt19937_64& engine, double* signs, Index count) {
  std::uint64_t bits = 0;
  for (Index i = 0; i < count; ++i, bits >>= 1U) {
    if (i % 64 == 0) bits = engine();
    signs[i] = 2 * double(bits & 1U) - 1;
  }
}

// The Box-Muller transform.
void draw_normals(std::mt19937_64& engine, Row& values) {
  const auto draw_uniform = [&] { return (double(engine() >> 11U) + 0.5) * 0x1p-53; };
  for (Index i = 0; i < values.size(); i += 2) {
    const double radius = std::sqrt(-2 * std::log(draw_uniform()));
    const double angle = 2 * std::numbers::pi * draw_uniform();
    values[i] = radius * std::cos(angle);
    if (i + 1 < values.size()) values[i + 1] = radius * std::sin(angle);
  }
}

}  // namespace

Index get_transform_length(Index feature_count, Index node_count) {
  const Index max_length =
      std::max(kMaxTransformLengthPerNode * node_count, kMaxSmallLayerTransformLength);
  const Index length = std::clamp(feature_count, kMinTransformLength, max_length);
  return Index(std::bit_ceil(std::size_t(length)));
}

std::shared_ptr<const Layer> LayerParameters::make_layer(Scaling scaling) const {
  auto projection = is_orthogonal()
                        ? make_hadamard_projection(signs, input_signs, gain, bias.size())
                        : make_dense_projection(input_weights);
  return std::make_shared<Layer>(std::move(scaling), std::move(projection), bias, activation,
                                 linear);
}

LayerParameters draw_orthogonal_parameters(std::uint64_t seed, Index feature_count,
                                           Index node_count) {
  const Index length = get_transform_length(feature_count, node_count);
  LayerParameters parameters;
  parameters.bias.resize(node_count);
  parameters.signs.resize(kHadamardRounds * ceil_div(node_count, length), length);
  parameters.input_signs.setOnes(feature_count);
  std::mt19937_64 engine(seed);
  draw_normals(engine, parameters.bias);
  draw_signs(engine, parameters.signs.data(), parameters.signs.size());
  // Features need random signs only if several are added into one entry of the transform.
  if (feature_count > length) draw_signs(engine, parameters.input_signs.data(), feature_count);
  return parameters;
}

}  // namespace telm
