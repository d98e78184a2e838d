// Fits a hidden layer's input scaling, and the gain and linear nodes that scaling="auto" selects.
#pragma once

#include "data/fit_scaling.hpp"
#include "hidden/layer_parameters.hpp"
#include "selection/alpha_search.hpp"

namespace telm {

struct HiddenLayerConfig {
  LayerParameters parameters;
  std::optional<ScalingMethod> scaling;  // selected by leave-one-out if empty
  bool allow_node_search = false;  // whether the search may raise the gain and add linear nodes
  bool allow_linear_nodes = true;  // false restricts the node search to the gain
};

struct FittedLayer {
  LayerParameters parameters;
  ScalingMethod scaling;
  std::shared_ptr<const Layer> layer;
  // A by-product of selecting the linear ratio. It applies to a fit with an intercept.
  std::optional<AlphaSearchResult> search_result{};
};

FittedLayer fit_layer(const LazySubsample& lazy_subsample, HiddenLayerConfig config);

}  // namespace telm
