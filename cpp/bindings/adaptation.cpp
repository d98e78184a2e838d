#include "adaptation/adapt.hpp"
#include "adaptation/unsupervised.hpp"
#include "bindings/model.hpp"
#include "bindings/ridge.hpp"
#include "bindings/source.hpp"

namespace telm::bindings {
namespace {

struct AdaptResultHandle {
  OutputLayer output_layer;
  std::optional<TransferParameters> parameters;
  std::optional<LayerHandle> layer;  // empty if it is the source's
};

AdaptResultHandle make_result_handle(AdaptResult result, const SourceHandle& source) {
  require_finite_weights(result.output_layer);
  std::optional<LayerHandle> layer;
  if (result.layer) layer = {result.layer, source.layer.input_weights};
  return {std::move(result.output_layer), result.parameters, std::move(layer)};
}

AdaptOptions read_adapt_options(const py::handle& record, Form form, bool allow_rescaling) {
  return {.transfer = read_transfer_options(record).value_or(TransferOptions{}),
          .form = form,
          .use_mixed_precision = record.attr("use_mixed_precision").cast<bool>(),
          .allow_rescaling = allow_rescaling};
}

Dataset read_unlabeled(const py::handle& record, const Layer& layer, Index output_count) {
  Dataset dataset = read_features(record, layer.feature_count());
  dataset.labels.output_count = output_count;
  return dataset;
}

void require_matching_labels(const Labels& labels, const SourceStatistics& source) {
  const Index source_count = source.coefficients.rows();
  require(labels.is_labeled(), "labeled.y must not be None");
  require(!(labels.is_classification() && source.uncertainty),
          "y holds classes, but the source is a regressor");
  require(labels.is_classification() ? labels.output_count >= source_count
                                     : labels.output_count == source_count,
          "y has {} outputs, but the source has {}", labels.output_count, source_count);
}

AdaptResultHandle adapt_with_labels(const SourceHandle& source, const py::object& labeled_record,
                                    const py::object& unlabeled_record,
                                    const py::object& options_record, const py::str& form,
                                    bool allow_rescaling, int n_threads) {
  const Layer& layer = *source.layer;
  const Dataset labeled = read_dataset(labeled_record, layer.feature_count());
  require_matching_labels(labeled.labels, source.statistics);
  std::optional<Dataset> unlabeled;
  if (!unlabeled_record.is_none()) {
    unlabeled = read_unlabeled(unlabeled_record, layer, labeled.labels.output_count);
  }
  const AdaptOptions options = read_adapt_options(options_record, read_form(form), allow_rescaling);
  return make_result_handle(
      run(n_threads, [&] { return adapt(source.statistics, layer, labeled, unlabeled, options); }),
      source);
}

std::optional<AdaptResultHandle> adapt_without_labels(const SourceHandle& source,
                                                      const py::object& unlabeled_record,
                                                      const py::object& options_record,
                                                      bool is_classification, bool allow_rescaling,
                                                      int n_threads) {
  const Dataset unlabeled =
      read_unlabeled(unlabeled_record, *source.layer, source.statistics.coefficients.rows());
  const AdaptOptions options = read_adapt_options(options_record, Form::primal, allow_rescaling);
  std::optional<AdaptResult> result = run(n_threads, [&] {
    return adapt_unsupervised(source.statistics, *source.layer, unlabeled, is_classification,
                              options);
  });
  if (!result) return {};
  return make_result_handle(std::move(*result), source);
}

}  // namespace

void bind_adaptation(py::module_& module) {
  bind_class<TransferParameters>(module, "TransferParameters")
      .def_readonly("alpha", &TransferParameters::alpha)
      .def_readonly("source_weight", &TransferParameters::source_weight)
      .def_readonly("alignment_weight", &TransferParameters::alignment_weight);
  bind_class<AdaptResultHandle>(module, "AdaptResult")
      .def_readonly("output_layer", &AdaptResultHandle::output_layer)
      .def_readonly("parameters", &AdaptResultHandle::parameters)
      // A copy, since a reference would keep the whole result alive with the adapted model.
      .def_property_readonly("layer", [](const AdaptResultHandle& result) { return result.layer; });
  module.def("adapt", &adapt_with_labels, "source"_a, "labeled"_a, "unlabeled"_a, "options"_a,
             "form"_a, "allow_rescaling"_a, "n_threads"_a);
  module.def("adapt_unsupervised", &adapt_without_labels, "source"_a, "unlabeled"_a, "options"_a,
             "is_classification"_a, "allow_rescaling"_a, "n_threads"_a);
}

}  // namespace telm::bindings
