#include "bindings/model.hpp"

#include "bindings/data.hpp"

namespace telm::bindings {
namespace {

using RowScores = Eigen::Map<const Row>;

OutputLayer read_output_layer(const py::handle& record, Index node_count) {
  // Python's weights are nodes x outputs, which is the transpose of the core's.
  const auto weights = py::array::ensure(record.attr("output_weights"));
  require_shape(weights, {node_count, kAnySize}, "output_weights_");
  const Index output_count = weights.shape(1);
  require(output_count > 0, "output_weights_ must not be empty");
  return {read_matrix(weights.attr("T"), output_count, node_count, "output_weights_"),
          read_row(record.attr("intercept"), output_count, "intercept_"),
          read_positive(record.attr("temperature"), "temperature_"),
          read_row(record.attr("output_scale"), output_count, "output_scale")};
}

PredictorHandle make_predictor_handle(const LayerHandle& layer, const py::object& output_layer,
                                      bool use_mixed_precision) {
  return {layer, std::make_unique<const Predictor>(
                     layer.layer, read_output_layer(output_layer, layer->node_count()),
                     use_mixed_precision)};
}

// Row i of the result is transform(the scores of row i).
template <class Transform>
py::array map_scores(const Predictor& predictor, const py::object& X, int n_threads,
                     const Transform& transform) {
  const Dataset dataset = read_features(X, predictor.feature_count());
  const OutputArray<double> output(dataset.row_count(), predictor.output_count());
  const auto sink = [&](Index row, const RowScores& scores) {
    map(output.view).row(row) = transform(scores);
  };
  run(n_threads, [&] { predictor.score(dataset.features, std::cref(sink)); });
  return output.array;
}

py::array predict_scores(const PredictorHandle& handle, const py::object& X, int n_threads) {
  return map_scores(*handle.predictor, X, n_threads, std::identity());
}

py::array predict_probabilities(const PredictorHandle& handle, const py::object& X, int n_threads,
                                bool is_multilabel) {
  const auto link = is_multilabel ? compute_label_probabilities : compute_class_probabilities;
  return map_scores(*handle.predictor, X, n_threads, [&](const RowScores& scores) {
    return link(scores, handle.predictor->temperature());
  });
}

py::array predict_argmax(const PredictorHandle& handle, const py::object& X, int n_threads) {
  const Dataset dataset = read_features(X, handle.predictor->feature_count());
  Array<Index> output(dataset.row_count());
  Index* indices = output.mutable_data();
  const auto sink = [&](Index row, const RowScores& scores) {
    indices[row] = std::max_element(scores.data(), scores.data() + scores.size()) - scores.data();
  };
  run(n_threads, [&] { handle.predictor->score(dataset.features, std::cref(sink)); });
  return output;
}

py::array predict_std(const LayerHandle& layer, const py::object& uncertainty_record,
                      const py::object& X, Index output_count, int n_threads) {
  const Uncertainty uncertainty =
      read_uncertainty(uncertainty_record, layer->feature_count(), output_count);
  const Dataset dataset = read_features(X, layer->feature_count());
  const OutputArray<double> output(dataset.row_count(), uncertainty.error_std.size());
  run(n_threads,
      [&] { write_prediction_std(output.view, dataset.features, layer->scaling(), uncertainty); });
  return output.array;
}

}  // namespace

FitOptions read_fit_options(const py::handle& record, Form form) {
  return {.alpha = read_optional_nonnegative(record.attr("ridge_alpha"), "alpha"),
          .fit_intercept = record.attr("fit_intercept").cast<bool>(),
          .form = form,
          .use_mixed_precision = record.attr("use_mixed_precision").cast<bool>(),
          .needs_uncertainty = record.attr("needs_uncertainty").cast<bool>()};
}

Uncertainty read_uncertainty(const py::handle& record, Index feature_count, Index output_count) {
  return {read_row(record.attr("error_std"), output_count, "uncertainty.error_std"),
          read_row(record.attr("center"), feature_count, "uncertainty.center"),
          read_row(record.attr("reference_norms"), kRowNormCount, "uncertainty.reference_norms")};
}

void require_finite_weights(const OutputLayer& output_layer) {
  require(is_finite(output_layer.output_weights) && is_finite(output_layer.intercept),
          "the fit overflowed: X, y, sample_weight or a parameter is too large in magnitude");
}

void bind_model(py::module_& module) {
  bind_class<Uncertainty>(module, "Uncertainty")
      .def_property_readonly("error_std", make_array_getter(&Uncertainty::error_std))
      .def_property_readonly("center", make_array_getter(&Uncertainty::center))
      .def_property_readonly("reference_norms", make_array_getter(&Uncertainty::reference_norms));
  bind_class<OutputLayer>(module, "OutputLayer")
      .def_property_readonly("output_weights",
                             [](const OutputLayer& output_layer) -> py::object {
                               return to_array(output_layer.output_weights).attr("T");
                             })
      .def_property_readonly("intercept", make_array_getter(&OutputLayer::intercept))
      .def_readonly("temperature", &OutputLayer::temperature)
      .def_property_readonly("output_scale", make_array_getter(&OutputLayer::output_scale))
      .def_readonly("uncertainty", &OutputLayer::uncertainty)
      .def_readonly("solver_summary", &OutputLayer::solver_summary);
  bind_class<PredictorHandle>(module, "Predictor")
      .def(py::init(&make_predictor_handle), "layer"_a, "output_layer"_a, "use_mixed_precision"_a)
      .def("predict_scores", &predict_scores, "X"_a, "n_threads"_a)
      .def("predict_argmax", &predict_argmax, "X"_a, "n_threads"_a)
      .def("predict_probabilities", &predict_probabilities, "X"_a, "n_threads"_a,
           "is_multilabel"_a);
  module.def("predict_std", &predict_std, "layer"_a, "uncertainty"_a, "X"_a, "n_outputs"_a,
             "n_threads"_a);
}

}  // namespace telm::bindings
