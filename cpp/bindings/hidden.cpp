#include "bindings/hidden.hpp"

#include <array>

#include "bindings/data.hpp"

namespace telm::bindings {
namespace {

// In the order of their enumerations.
constexpr std::array kActivationNames{"sigmoid", "tanh", "relu"};
constexpr std::array kScalingNames{"None", "l2", "center", "standard", "hellinger"};

LinearNodes read_linear_nodes(const py::handle& record, Index node_count) {
  const double count = read_nonnegative(record.attr("n_linear"), "n_linear_");
  require(count == 0 ||
              (count < double(node_count) && (node_count - Index(count)) % kLinearNodeStep == 0),
          "n_linear_ must leave a positive multiple of {} of the {} nodes, got {}", kLinearNodeStep,
          node_count, count);
  return {Index(count), read_nonnegative(record.attr("linear_gain"), "linear_gain_")};
}

LayerHandle make_layer_handle(const py::object& record) {
  Scaling scaling{get_row_norm(read_scaling_method(record.attr("scaling"))),
                  read_row(record.attr("center"), kAnySize, "center_"),
                  {}};
  const Index feature_count = scaling.center.size();
  scaling.scale = read_row(record.attr("scale"), feature_count, "scale_");
  LayerParameters parameters;
  parameters.activation = read_activation(record.attr("activation"));
  parameters.bias = read_row(record.attr("bias"), kAnySize, "bias_");
  require(feature_count > 0 && parameters.bias.size() > 0, "center_ and bias_ must not be empty");
  parameters.linear = read_linear_nodes(record, parameters.bias.size());
  py::object input_weights = record.attr("input_weights");
  if (input_weights.is_none()) {
    parameters.signs = read_matrix(record.attr("signs"), kAnySize, kAnySize, "signs_");
    parameters.input_signs = read_row(record.attr("input_signs"), feature_count, "input_signs_");
    parameters.gain = read_finite(record.attr("gain"), "gain_");
  } else {
    input_weights = read_input_weights(parameters, input_weights, feature_count);
  }
  return {run(1, [&] { return parameters.make_layer(std::move(scaling)); }), input_weights};
}

py::array transform_features(const LayerHandle& layer, const py::object& X) {
  const Dataset dataset = read_features(X, layer->feature_count());
  const OutputArray<double> output(dataset.row_count(), layer->node_count());
  run(0, [&] { layer->transform(dataset.features, output.view); });
  return output.array;
}

py::array scale_features(const LayerHandle& layer, const py::object& X) {
  const Dataset dataset = read_features(X, layer->feature_count());
  const OutputArray<double> output(dataset.row_count(), layer->feature_count());
  run(0, [&] { write_scaled(dataset.features, layer->scaling(), output.view); });
  return output.array;
}

py::array compute_dense_weights(const LayerHandle& layer) {
  const OutputArray<double> output(layer->feature_count(), layer->node_count(),
                                   "use fewer hidden nodes");
  run(0, [&] { layer->write_input_weights(output.view); });
  return output.array;
}

}  // namespace

Activation read_activation(const py::handle& name) {
  return Activation(find_option(name, kActivationNames, "activation"));
}

ScalingMethod read_scaling_method(const py::handle& name) {
  return ScalingMethod(find_option(name, kScalingNames, "scaling"));
}

const char* get_scaling_name(ScalingMethod method) {
  return method == ScalingMethod::none ? nullptr : kScalingNames[std::size_t(method)];
}

py::object read_input_weights(LayerParameters& parameters, const py::handle& value,
                              Index feature_count) {
  auto array = Array<double>::ensure(value);
  const Index node_count = parameters.bias.size();
  require_shape(array, {feature_count, node_count}, "weights_");
  parameters.input_weights = {array.data(), feature_count, node_count, node_count};
  return array;
}

void bind_hidden(py::module_& module) {
  bind_class<LayerHandle>(module, "Layer")
      .def(py::init(&make_layer_handle), "parameters"_a)
      .def_property_readonly(
          "center", [](const LayerHandle& layer) { return to_array(layer->scaling().center); })
      .def_property_readonly(
          "scale", [](const LayerHandle& layer) { return to_array(layer->scaling().scale); })
      .def_readonly("input_weights", &LayerHandle::input_weights)
      .def("transform", &transform_features, "X"_a)
      .def("scale_features", &scale_features, "X"_a)
      .def("compute_dense_weights", &compute_dense_weights)
      .def(
          "estimate_output_scale",
          [](const LayerHandle& layer, double preactivation_rms) {
            return layer->estimate_output_scale(preactivation_rms);
          },
          "preactivation_rms"_a);
}

}  // namespace telm::bindings
