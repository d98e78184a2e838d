#include "source/fit.hpp"

#include "data/column_statistics.hpp"
#include "model/calibration.hpp"
#include "ridge/packed_statistics.hpp"
#include "selection/defaults.hpp"
#include "selection/group_validation.hpp"
#include "source/defaults.hpp"
#include "source/gp/learned_prior.hpp"
#include "source/output_batches.hpp"

namespace telm {
namespace {

struct SourceSolution {
  OutputLayer output_layer;
  TrainingSums sums;
  std::optional<SourceStatistics> statistics{};  // present if there are TransferOptions
};

// Each output's mean squared error on new rows. Leave-one-out on a subsample overestimates that of
// a fit on many more rows, so it is capped by Akaike's final prediction error,
// (n + p) / (n - p) RSS / n, with p the node count.
Row estimate_error_variances(const SourceSolution& solution,
                             const AlphaSearchResult& search_result) {
  const TrainingSums& sums = solution.sums;
  Row variances = solution.output_layer.output_scale.cwiseAbs2();
  if (search_result.loo_errors.size() == 0) return variances;
  variances.array() *= search_result.loo_errors.array();
  const double row_count = sums.total_weight / search_result.weight_scale;
  const auto node_count = double(solution.output_layer.output_weights.cols());
  if (row_count < 2 * node_count) return variances;
  // Mixed precision cannot resolve a smaller residual sum of squares.
  const Row min_rss = kRegressionErrorFloor * sums.y_squares;
  return variances.cwiseMin((row_count + node_count) / (row_count - node_count) /
                            sums.total_weight * sums.residual_squares.cwiseMax(min_rss));
}

// `search_result` is null if there was no leave-one-out search.
Uncertainty estimate_source_uncertainty(const Layer& layer, const LazySubsample& subsample,
                                        const FitOptions& options, const SourceSolution& solution,
                                        const AlphaSearchResult* search_result,
                                        const std::optional<GroupValidation>& validation) {
  if (search_result != nullptr) {
    // With groups, a new row is assumed to come from a new group.
    const Row variances =
        validation
            ? Row(solution.output_layer.output_scale.cwiseAbs2().cwiseProduct(validation->errors))
            : estimate_error_variances(solution, *search_result);
    return make_source_uncertainty(subsample.get().take_first(kSearchRows).data, layer.scaling(),
                                   variances);
  }
  const Index row_count = std::clamp(subsample.data().row_count() / kQuickSampleRatio,
                                     kMinQuickSampleRows, kSearchRows);
  const SearchSubsample quick_sample(subsample.data().subsample(row_count));
  return make_source_uncertainty(
      quick_sample.rows(), layer.scaling(),
      estimate_error_variances(solution, evaluate_alpha_loo(layer, quick_sample, options)));
}

// Adds what the automatic selection of a target's parameters needs.
void add_search_statistics(SourceStatistics& source, const AlphaSearchResult& search_result,
                           const SearchSubsample& subsample, RowNorm norm) {
  const Dataset& rows = subsample.rows();
  source.loo_errors = search_result.loo_errors;
  source.loo_accuracy = search_result.loo_accuracy;
  source.duplicate_radius = search_result.duplicate_radius;
  source.distinct_fraction = subsample.distinct_fraction();
  source.linear_ratio = search_result.linear_ratio;
  source.feature_statistics = compute_feature_statistics(
      rows, norm,
      norm == RowNorm::none
          ? subsample.get_robust_statistics()
          : compute_column_statistics(rows.features, norm, rows.labels.sample_weight));
}

// `source` must have its search statistics.
void add_group_statistics(SourceStatistics& source, const Layer& layer,
                          const GroupValidation& validation) {
  source.out_of_group_errors = validation.errors;
  source.group_mean_variance = validation.group_mean_variance;
  if (!validation.grouped.sample.data.labels.is_classification()) {
    source.log_prior = learn_log_prior(layer, source, validation);
  }
}

// solve(search_result) returns a SourceSolution. `layer_search_result` is FittedLayer's.
template <class Solve>
SourceFit select_alpha_and_solve(const Layer& layer, const LazySubsample& subsample,
                                 const FitOptions& options,
                                 const std::optional<TransferOptions>& transfer,
                                 const std::optional<AlphaSearchResult>& layer_search_result,
                                 const Solve& solve) {
  // If every parameter is given and there are no groups, the fit is one ridge solve and the
  // subsample is never built.
  const bool needs_search_statistics =
      transfer &&
      (!options.alpha || !transfer->parameters.is_complete() || layer.linear_node_count() > 0);
  const bool has_groups = subsample.data().labels.groups != nullptr;
  const bool needs_loo_search = !options.alpha || needs_search_statistics || has_groups;
  AlphaSearchResult search_result{.alpha = options.alpha.value_or(0)};
  if (layer_search_result && !options.alpha && options.fit_intercept) {
    search_result = *layer_search_result;
  } else if (needs_loo_search) {
    search_result = evaluate_alpha_loo(layer, subsample.get(), options);
  }
  const std::optional<GroupValidation> validation =
      has_groups ? validate_across_groups(layer, subsample.get(), options, search_result)
                 : std::nullopt;
  SourceSolution solution = solve(search_result);
  std::optional<SourceStatistics>& source = solution.statistics;
  if (source && needs_search_statistics) {
    add_search_statistics(*source, search_result, subsample.get(), layer.scaling().norm);
    if (validation) add_group_statistics(*source, layer, *validation);
  }
  OutputLayer& output_layer = solution.output_layer;
  if (options.needs_uncertainty) {
    output_layer.uncertainty =
        estimate_source_uncertainty(layer, subsample, options, solution,
                                    needs_loo_search ? &search_result : nullptr, validation);
  }
  if (source) {
    source->uncertainty = output_layer.uncertainty;
    source->temperature = output_layer.temperature;
  }
  return {.output_layer = std::move(output_layer),
          .alpha = search_result.alpha,
          .statistics = std::move(source)};
}

SourceSolution make_source_solution(const RidgeFit& fit, const Labels& labels,
                                    const AlphaSearchResult& search_result,
                                    std::optional<SourceStatistics> statistics) {
  return {.output_layer = make_output_layer(fit, labels, search_result),
          .sums = get_training_sums(fit),
          .statistics = std::move(statistics)};
}

void require_source_memory(const Dataset& data, Index node_count, Form form, bool is_for_transfer) {
  require_ridge_memory({.row_count = data.row_count(),
                        .feature_count = node_count,
                        .output_count = get_batch_output_count(data.labels, is_for_transfer),
                        .flops_per_row = 0},
                       form);
}

SourceFit fit_source_from_rows(const HiddenLayerDesign& design, const LazySubsample& subsample,
                               const FitOptions& options,
                               const std::optional<TransferOptions>& transfer,
                               const std::optional<AlphaSearchResult>& layer_search_result) {
  const auto solve = [&](const AlphaSearchResult& search_result) -> SourceSolution {
    const RidgeOptions ridge_options = options.make_ridge_options(search_result.alpha);
    const Labels& labels = design.labels();
    if (transfer) {
      auto [fit, statistics] = solve_source(design, ridge_options, *transfer);
      return make_source_solution(fit, labels, search_result, std::move(statistics));
    }
    if (get_batch_output_count(labels, /*is_for_transfer=*/false) < labels.output_count) {
      auto [output_layer, sums] = solve_output_batches(design, ridge_options);
      return {.output_layer = std::move(output_layer), .sums = std::move(sums)};
    }
    return make_source_solution(solve_ridge(design, ridge_options), labels, search_result, {});
  };
  return select_alpha_and_solve(design.layer(), subsample, options, transfer, layer_search_result,
                                solve);
}

}  // namespace

OutputLayer make_output_layer(const RidgeFit& fit, const Labels& labels,
                              const AlphaSearchResult& search_result) {
  return {.output_weights = fit.output_weights,
          .intercept = fit.intercept,
          .temperature = search_result.temperature > 0 ? search_result.temperature
                                                       : estimate_temperature(fit, fit.moments),
          .output_scale = labels.is_classification() ? Row::Ones(labels.output_count)
                                                     : fit.moments.compute_y_std(),
          .solver_summary = fit.summary};
}

SourceFit fit_source(const HiddenLayerDesign& design, const FitOptions& options,
                     const std::optional<TransferOptions>& transfer) {
  require_source_memory(design.data(), design.layer().node_count(), options.form,
                        transfer.has_value());
  return fit_source_from_rows(design, LazySubsample(design.data()), options, transfer, {});
}

std::pair<FittedLayer, SourceFit> fit_layer_and_source(
    const Dataset& data, HiddenLayerConfig config, const FitOptions& options,
    const std::optional<TransferOptions>& transfer, RowCounter* counter) {
  // Checked before the layer search, so that a fit that exceeds the memory fails immediately.
  require_source_memory(data, config.parameters.bias.size(), options.form, transfer.has_value());
  const LazySubsample subsample(data);
  FittedLayer fitted_layer = fit_layer(subsample, std::move(config));
  SourceFit fit = fit_source_from_rows(HiddenLayerDesign(*fitted_layer.layer, data, counter),
                                       subsample, options, transfer, fitted_layer.search_result);
  return {std::move(fitted_layer), std::move(fit)};
}

SourceFit fit_source_from_statistics(std::span<const double> packed_statistics, const Shift& shift,
                                     const HiddenLayerDesign& sample, const FitOptions& options,
                                     const std::optional<TransferOptions>& transfer) {
  require_ridge_memory(sample.shape(), Form::primal);
  const auto solve = [&](const AlphaSearchResult& search_result) {
    const RidgeFit fit = solve_packed_statistics(packed_statistics, shift,
                                                 options.make_ridge_options(search_result.alpha));
    std::optional<SourceStatistics> statistics;
    if (transfer) statistics = compute_source_statistics(fit, options.fit_intercept);
    return make_source_solution(fit, sample.labels(), search_result, std::move(statistics));
  };
  return select_alpha_and_solve(sample.layer(), LazySubsample(sample.data()), options, transfer, {},
                                solve);
}

}  // namespace telm
