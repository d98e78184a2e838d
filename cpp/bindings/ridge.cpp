#include "bindings/ridge.hpp"

#include <array>

#include "ridge/packed_statistics.hpp"

namespace telm::bindings {
namespace {

// In the order of their enumerations.
constexpr std::array kFormNames{"primal", "dual"};
constexpr std::array kArithmeticNames{"float", "int12", "int8"};

Shift compute_shift(const LayerHandle& layer, const py::object& sample) {
  const HiddenLayerDesign design(*layer, read_dataset(sample, layer->feature_count()));
  return run(1, [&] { return compute_stream_shift(design); });
}

py::array accumulate_statistics(const LayerHandle& layer, const py::object& dataset_record,
                                const py::object& shift_record, int n_threads,
                                const py::object& progress) {
  const Dataset dataset = read_dataset(dataset_record, layer->feature_count());
  const Shift shift = read_shift(shift_record, *layer, dataset);
  Array<double> statistics(get_packed_size(shift.features.size(), shift.y.size()));
  const std::span packed(statistics.mutable_data(), statistics.size());
  run_with_progress(n_threads, progress, [&](RowCounter* counter) {
    write_packed_statistics(packed, HiddenLayerDesign(*layer, dataset, counter), shift);
  });
  return statistics;
}

}  // namespace

Form read_form(const py::handle& name) { return Form(find_option(name, kFormNames, "form")); }

Shift read_shift(const py::handle& record, const Layer& layer, const Dataset& dataset) {
  return {read_row(record.attr("hidden_shift"), layer.node_count(), "hidden_shift"),
          read_row(record.attr("y_shift"), dataset.labels.output_count, "y_shift")};
}

std::span<const double> read_packed_statistics(const Array<double>& array, const Shift& shift) {
  require_shape(array, {get_packed_size(shift.features.size(), shift.y.size())},
                "sufficient_statistics");
  return {array.data(), std::size_t(array.size())};
}

void bind_ridge(py::module_& module) {
  bind_class<SolverSummary>(module, "SolverSummary")
      .def_property_readonly(
          "termination",
          [](const SolverSummary& summary) { return to_string(summary.termination); })
      .def_property_readonly("gram_arithmetic",
                             [](const SolverSummary& summary) {
                               return kArithmeticNames[std::size_t(summary.gram_arithmetic)];
                             })
      .def_readonly("used_double_rows", &SolverSummary::used_double_rows)
      .def_readonly("iteration_count", &SolverSummary::iteration_count)
      .def_readonly("error_estimate", &SolverSummary::error_estimate);
  bind_class<Shift>(module, "Shift")
      .def_property_readonly("hidden_shift", make_array_getter(&Shift::features))
      .def_property_readonly("y_shift", make_array_getter(&Shift::y));
  module.def("get_packed_size", &get_packed_size, "n_hidden"_a, "n_outputs"_a);
  module.def("compute_shift", &compute_shift, "layer"_a, "sample"_a);
  module.def("accumulate_statistics", &accumulate_statistics, "layer"_a, "dataset"_a, "shift"_a,
             "n_threads"_a, "progress"_a);
}

}  // namespace telm::bindings
