// A hidden layer's configuration, and Python's class FittedLayer.
#pragma once

#include "bindings/hidden.hpp"
#include "selection/layer_search.hpp"

namespace telm::bindings {

struct OwningLayerConfig {
  HiddenLayerConfig config;
  py::object input_weights;  // the array that `config` points into, or None
};

struct FittedLayerHandle {
  FittedLayer fitted;
  py::object input_weights;
};

OwningLayerConfig read_layer_config(const py::handle& record, Index feature_count);

}  // namespace telm::bindings
