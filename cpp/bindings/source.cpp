#include "bindings/source.hpp"

#include <array>

#include "bindings/model.hpp"
#include "bindings/ridge.hpp"
#include "bindings/selection.hpp"
#include "source/fit.hpp"

namespace telm::bindings {
namespace {

constexpr std::array kAlignmentNames{"projection", "paper"};  // in the order of the enumeration

Moments read_moments(const py::handle& record, Index node_count) {
  Row y_mean = read_row(record.attr("y_mean"), kAnySize, "statistics.y_mean");
  const Index output_count = y_mean.size();
  require(output_count > 0, "statistics.y_mean must not be empty");
  return {
      read_positive(record.attr("total_weight"), "statistics.total_weight"),
      read_row(record.attr("hidden_mean"), node_count, "statistics.hidden_mean"),
      std::move(y_mean),
      read_matrix(record.attr("cross_moment"), output_count, node_count, "statistics.cross_moment"),
      read_matrix(record.attr("y_gram"), output_count, output_count, "statistics.y_gram"),
      read_finite(record.attr("scatter_trace"), "statistics.scatter_trace")};
}

// Empty, or one non-negative number for each output.
Row read_output_variances(const py::handle& value, Index output_count, const char* name) {
  Row variances = read_row(value, kAnySize, name);
  require(
      (variances.size() == 0 || variances.size() == output_count) && (variances.array() >= 0).all(),
      "{} must be empty or hold {} non-negative numbers", name, output_count);
  return variances;
}

double read_fraction(const py::handle& value, const char* name) {
  const double fraction = read_nonnegative(value, name);
  require(fraction <= 1, "{} must be at most 1, got {}", name, fraction);
  return fraction;
}

void read_search_statistics(const py::handle& record, SourceStatistics& statistics) {
  const Index output_count = statistics.moments.y_mean.size();
  statistics.loo_errors =
      read_output_variances(record.attr("loo_errors"), output_count, "statistics.loo_errors");
  statistics.linear_ratio =
      read_nonnegative(record.attr("linear_ratio"), "statistics.linear_ratio");
  statistics.loo_accuracy = read_fraction(record.attr("loo_accuracy"), "statistics.loo_accuracy");
  statistics.duplicate_radius =
      read_nonnegative(record.attr("duplicate_radius"), "statistics.duplicate_radius");
  statistics.distinct_fraction =
      read_fraction(record.attr("distinct_fraction"), "statistics.distinct_fraction");
  statistics.out_of_group_errors = read_output_variances(
      record.attr("out_of_group_errors"), output_count, "statistics.out_of_group_errors");
  statistics.group_mean_variance = read_output_variances(
      record.attr("group_mean_variance"), output_count, "statistics.group_mean_variance");
  require(statistics.group_mean_variance.size() == statistics.out_of_group_errors.size(),
          "statistics.group_mean_variance and statistics.out_of_group_errors must have one length");
  statistics.log_prior =
      read_matrix(record.attr("log_prior"), kAnySize, kAnySize, "statistics.log_prior");
}

SourceStatistics read_source_statistics(const py::handle& record, Index node_count) {
  SourceStatistics statistics;
  statistics.is_centered = record.attr("is_centered").cast<bool>();
  statistics.moments = read_moments(record, node_count);
  statistics.basis = read_matrix(record.attr("basis"), kAnySize, node_count, "statistics.basis");
  const Index output_count = statistics.moments.y_mean.size();
  const Index rank = statistics.basis.rows();
  statistics.coefficients =
      read_matrix(record.attr("coefficients"), output_count, rank, "statistics.coefficients");
  statistics.fitted_gram =
      read_matrix(record.attr("fitted_gram"), rank, rank, "statistics.fitted_gram");
  statistics.fitted_cross =
      read_matrix(record.attr("fitted_cross"), output_count, rank, "statistics.fitted_cross");
  statistics.solve_error = read_finite(record.attr("solve_error"), "statistics.solve_error");
  read_search_statistics(record, statistics);
  require(std::isfinite(statistics.hidden_variance()),
          "statistics.scatter_trace / statistics.total_weight overflows");
  return statistics;
}

FeatureStatistics read_feature_statistics(const py::handle& record, Index feature_count,
                                          Index output_count) {
  Matrix slopes =
      read_matrix(record.attr("slopes"), kAnySize, feature_count, "feature_statistics.slopes");
  require(slopes.rows() == 0 || slopes.rows() == output_count,
          "feature_statistics.slopes must have 0 or {} rows, got {}", output_count, slopes.rows());
  return {read_row(record.attr("mean"), feature_count, "feature_statistics.mean"),
          read_row(record.attr("std"), feature_count, "feature_statistics.std"), std::move(slopes),
          read_row(record.attr("y_mean"), output_count, "feature_statistics.y_mean"),
          read_finite(record.attr("row_count"), "feature_statistics.row_count")};
}

SourceHandle make_source_handle(const LayerHandle& layer, const py::object& statistics_record,
                                const py::object& feature_statistics, const py::object& uncertainty,
                                const py::object& temperature) {
  SourceStatistics statistics = read_source_statistics(statistics_record, layer->node_count());
  const Index output_count = statistics.moments.y_mean.size();
  statistics.temperature = read_positive(temperature, "temperature");
  if (!feature_statistics.is_none()) {
    statistics.feature_statistics =
        read_feature_statistics(feature_statistics, layer->feature_count(), output_count);
  }
  if (!uncertainty.is_none()) {
    statistics.uncertainty = read_uncertainty(uncertainty, layer->feature_count(), output_count);
  }
  return {layer, std::move(statistics)};
}

SourceFit fit_source_on_layer(const LayerHandle& layer, const py::object& dataset_record,
                              const py::object& options_record, const py::str& form, int n_threads,
                              const py::object& progress) {
  const Dataset dataset = read_dataset(dataset_record, layer->feature_count());
  const FitOptions options = read_fit_options(options_record, read_form(form));
  const auto transfer = read_transfer_options(options_record);
  SourceFit fit = run_with_progress(n_threads, progress, [&](RowCounter* counter) {
    return fit_source(HiddenLayerDesign(*layer, dataset, counter), options, transfer);
  });
  require_finite_weights(fit.output_layer);
  return fit;
}

std::pair<FittedLayerHandle, SourceFit> fit_source_with_config(const py::object& config_record,
                                                               const py::object& dataset_record,
                                                               const py::object& options_record,
                                                               const py::str& form, int n_threads,
                                                               const py::object& progress) {
  const Dataset dataset = read_dataset(dataset_record);
  OwningLayerConfig input = read_layer_config(config_record, dataset.features.cols);
  const FitOptions options = read_fit_options(options_record, read_form(form));
  const auto transfer = read_transfer_options(options_record);
  auto [layer, fit] = run_with_progress(n_threads, progress, [&](RowCounter* counter) {
    return fit_layer_and_source(dataset, std::move(input.config), options, transfer, counter);
  });
  require_finite_weights(fit.output_layer);
  return {FittedLayerHandle{std::move(layer), input.input_weights}, std::move(fit)};
}

SourceFit fit_source_on_statistics(const LayerHandle& layer, const Array<double>& statistics,
                                   const py::object& shift_record, const py::object& sample_record,
                                   const py::object& options_record, int n_threads) {
  const HiddenLayerDesign sample(*layer, read_dataset(sample_record, layer->feature_count()));
  const Shift shift = read_shift(shift_record, *layer, sample.data());
  const std::span<const double> packed = read_packed_statistics(statistics, shift);
  const FitOptions options = read_fit_options(options_record, Form::primal);
  const auto transfer = read_transfer_options(options_record);
  SourceFit fit = run(n_threads, [&] {
    return fit_source_from_statistics(packed, shift, sample, options, transfer);
  });
  require_finite_weights(fit.output_layer);
  return fit;
}

void bind_source_statistics(py::module_& module) {
  bind_class<FeatureStatistics>(module, "FeatureStatistics")
      .def_property_readonly("mean", make_array_getter(&FeatureStatistics::mean))
      .def_property_readonly("std", make_array_getter(&FeatureStatistics::stddev))
      .def_property_readonly("slopes", make_array_getter(&FeatureStatistics::slopes))
      .def_property_readonly("y_mean", make_array_getter(&FeatureStatistics::y_mean))
      .def_readonly("row_count", &FeatureStatistics::row_count);
  bind_class<Moments>(module, "Moments")
      .def_readonly("total_weight", &Moments::total_weight)
      .def_readonly("scatter_trace", &Moments::scatter_trace)
      .def_property_readonly("hidden_mean", make_array_getter(&Moments::mean))
      .def_property_readonly("y_mean", make_array_getter(&Moments::y_mean))
      .def_property_readonly("cross_moment", make_array_getter(&Moments::cross_moment))
      .def_property_readonly("y_gram", make_array_getter(&Moments::y_gram));
  bind_class<SourceStatistics>(module, "SourceStatistics")
      .def_readonly("is_centered", &SourceStatistics::is_centered)
      .def_readonly("moments", &SourceStatistics::moments)
      .def_property_readonly("basis", make_array_getter(&SourceStatistics::basis))
      .def_property_readonly("coefficients", make_array_getter(&SourceStatistics::coefficients))
      .def_property_readonly("fitted_gram", make_array_getter(&SourceStatistics::fitted_gram))
      .def_property_readonly("fitted_cross", make_array_getter(&SourceStatistics::fitted_cross))
      .def_readonly("solve_error", &SourceStatistics::solve_error)
      .def_property_readonly("loo_errors", make_array_getter(&SourceStatistics::loo_errors))
      .def_readonly("linear_ratio", &SourceStatistics::linear_ratio)
      .def_readonly("loo_accuracy", &SourceStatistics::loo_accuracy)
      .def_readonly("duplicate_radius", &SourceStatistics::duplicate_radius)
      .def_readonly("distinct_fraction", &SourceStatistics::distinct_fraction)
      .def_property_readonly("out_of_group_errors",
                             make_array_getter(&SourceStatistics::out_of_group_errors))
      .def_property_readonly("group_mean_variance",
                             make_array_getter(&SourceStatistics::group_mean_variance))
      .def_property_readonly("log_prior", make_array_getter(&SourceStatistics::log_prior))
      .def_readonly("feature_statistics", &SourceStatistics::feature_statistics);
}

}  // namespace

std::optional<TransferOptions> read_transfer_options(const py::handle& record) {
  const py::object alignment = record.attr("alignment");
  if (alignment.is_none()) return {};
  return TransferOptions{
      Alignment(find_option(alignment, kAlignmentNames, "alignment")),
      {read_optional_nonnegative(record.attr("target_alpha"), "alpha"),
       read_optional_nonnegative(record.attr("source_weight"), "source_weight"),
       read_optional_nonnegative(record.attr("alignment_weight"), "alignment_weight")}};
}

void bind_source(py::module_& module) {
  bind_source_statistics(module);
  bind_class<SourceFit>(module, "SourceFit")
      .def_readonly("output_layer", &SourceFit::output_layer)
      .def_readonly("alpha", &SourceFit::alpha)
      .def_readonly("statistics", &SourceFit::statistics);
  bind_class<SourceHandle>(module, "Source")
      .def(py::init(&make_source_handle), "layer"_a, "statistics"_a, "feature_statistics"_a,
           "uncertainty"_a, "temperature"_a);
  module.def("fit_source", &fit_source_on_layer, "layer"_a, "dataset"_a, "options"_a, "form"_a,
             "n_threads"_a, "progress"_a);
  module.def("fit_layer_and_source", &fit_source_with_config, "config"_a, "dataset"_a, "options"_a,
             "form"_a, "n_threads"_a, "progress"_a);
  module.def("fit_source_from_statistics", &fit_source_on_statistics, "layer"_a, "statistics"_a,
             "shift"_a, "sample"_a, "options"_a, "n_threads"_a);
}

}  // namespace telm::bindings
