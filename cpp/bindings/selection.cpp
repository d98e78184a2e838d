#include "bindings/selection.hpp"

#include "bindings/data.hpp"
#include "selection/defaults.hpp"

namespace telm::bindings {
namespace {

FittedLayerHandle fit_layer_handle(const py::object& config_record,
                                   const py::object& dataset_record, bool allow_linear_nodes,
                                   int n_threads) {
  const Dataset dataset = read_dataset(dataset_record);
  OwningLayerConfig input = read_layer_config(config_record, dataset.features.cols);
  input.config.allow_linear_nodes = allow_linear_nodes;
  return {
      run(n_threads, [&] { return fit_layer(LazySubsample(dataset), std::move(input.config)); }),
      input.input_weights};
}

py::array sample_stratified_rows(Index row_count, Index max_count) {
  require(row_count >= 0 && max_count >= 0, "row_count={} and max_count={} must be at least 0",
          row_count, max_count);
  return to_index_array(sample_stratified_indices(row_count, max_count));
}

py::array find_rare_rows(const py::object& dataset_record, Index max_count) {
  const Dataset dataset = read_dataset(dataset_record);
  require(max_count >= 0, "max_count must be at least 0, got {}", max_count);
  return to_index_array(find_rare_class_rows(dataset.labels, dataset.row_count(), max_count));
}

py::array sample_rows_round_robin(const py::object& dataset_record, const py::object& key_array) {
  const Dataset dataset = read_dataset(dataset_record);
  const Row keys = read_row(key_array, dataset.row_count(), "sample_keys");
  return to_index_array(
      sample_round_robin(dataset.labels, {keys.data(), std::size_t(keys.size())}, kSearchRows));
}

// A property getter that applies `get` to the parameters of an orthogonal layer, and is otherwise
// None.
template <class Get>
auto make_orthogonal_getter(Get get) {
  return [get](const FittedLayerHandle& handle) -> py::object {
    const LayerParameters& parameters = handle.fitted.parameters;
    return parameters.is_orthogonal() ? py::object(get(parameters)) : py::none();
  };
}

void bind_fitted_layer(py::module_& module) {
  using Self = const FittedLayerHandle&;
  using Parameters = const LayerParameters&;
  bind_class<FittedLayerHandle>(module, "FittedLayer")
      .def_property_readonly(
          "layer", [](Self self) { return LayerHandle{self.fitted.layer, self.input_weights}; })
      .def_property_readonly("scaling",
                             [](Self self) { return get_scaling_name(self.fitted.scaling); })
      .def_property_readonly("bias",
                             [](Self self) { return to_array(self.fitted.parameters.bias); })
      .def_property_readonly("signs", make_orthogonal_getter([](Parameters parameters) {
                               return to_array(parameters.signs.cast<std::int8_t>());
                             }))
      .def_property_readonly("input_signs", make_orthogonal_getter([](Parameters parameters) {
                               return to_array(parameters.input_signs.cast<std::int8_t>());
                             }))
      .def_property_readonly("gain", make_orthogonal_getter([](Parameters parameters) {
                               return py::float_(parameters.gain);
                             }))
      .def_property_readonly("n_linear",
                             [](Self self) { return self.fitted.parameters.linear.count; })
      .def_property_readonly("linear_gain",
                             [](Self self) { return self.fitted.parameters.linear.gain; });
}

}  // namespace

OwningLayerConfig read_layer_config(const py::handle& record, Index feature_count) {
  constexpr double kBytesPerNode = 100;  // its bias and signs, in each of their types
  const double node_count = read_positive(record.attr("n_hidden"), "n_hidden");
  require_module_memory(kBytesPerNode * node_count, "the hidden layer", "use fewer hidden nodes");
  const py::object bias = record.attr("bias");
  const std::optional<double> gain = read_optional_nonnegative(record.attr("gain"), "gain");
  py::object input_weights = record.attr("input_weights");

  HiddenLayerConfig config;
  LayerParameters& parameters = config.parameters;
  if (input_weights.is_none()) {
    const py::int_ seed = record.attr("seed");
    parameters = draw_orthogonal_parameters(PyLong_AsUnsignedLongLongMask(seed.ptr()),
                                            feature_count, Index(std::ceil(node_count)));
    parameters.gain = gain.value_or(parameters.gain);
    config.allow_node_search = !gain && bias.is_none();
  }
  if (!bias.is_none()) parameters.bias = read_row(bias, Index(node_count), "bias");
  if (!input_weights.is_none()) {
    input_weights = read_input_weights(parameters, input_weights, feature_count);
  }
  parameters.activation = read_activation(record.attr("activation"));
  if (const py::object scaling = record.attr("scaling"); std::string(py::str(scaling)) != "auto") {
    config.scaling = read_scaling_method(scaling);
  }
  return {std::move(config), input_weights};
}

void bind_selection(py::module_& module) {
  module.attr("MAX_SCALING_ROWS") = kMaxScalingRows;
  module.attr("SEARCH_ROWS") = kSearchRows;
  module.attr("RARE_CLASS_ROWS") = kRareClassRows;
  bind_fitted_layer(module);
  module.def("fit_layer", &fit_layer_handle, "config"_a, "dataset"_a, "allow_linear_nodes"_a,
             "n_threads"_a);
  module.def("sample_stratified_indices", &sample_stratified_rows, "row_count"_a, "max_count"_a);
  module.def("find_rare_class_rows", &find_rare_rows, "dataset"_a, "max_count"_a);
  module.def("sample_round_robin", &sample_rows_round_robin, "dataset"_a, "keys"_a);
}

}  // namespace telm::bindings
