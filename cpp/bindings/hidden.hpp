// The hidden layer, as Python's class Layer.
#pragma once

#include "bindings/convert.hpp"
#include "data/fit_scaling.hpp"
#include "hidden/layer_parameters.hpp"

namespace telm::bindings {

// Must be copied and destroyed with the GIL held.
struct LayerHandle {
  std::shared_ptr<const Layer> layer;
  py::object input_weights;  // the array that a dense layer points into, or None

  const Layer& operator*() const { return *layer; }
  const Layer* operator->() const { return layer.get(); }
};

Activation read_activation(const py::handle& name);
ScalingMethod read_scaling_method(const py::handle& name);
const char* get_scaling_name(ScalingMethod method);  // null for ScalingMethod::none

// Points parameters.input_weights into the returned array. The bias must be set already.
py::object read_input_weights(LayerParameters& parameters, const py::handle& value,
                              Index feature_count);

}  // namespace telm::bindings
