// The source fit: one ridge regression on a hidden layer. An ELM without transfer is the same fit.
#pragma once

#include "hidden/design.hpp"
#include "selection/layer_search.hpp"
#include "source/statistics.hpp"

namespace telm {

struct SourceFit {
  OutputLayer output_layer;
  double alpha;
  std::optional<SourceStatistics> statistics{};  // only if TransferOptions were given
};

// The temperature is that of `search_result` if it has one, and is otherwise estimated from `fit`.
OutputLayer make_output_layer(const RidgeFit& fit, const Labels& labels,
                              const AlphaSearchResult& search_result);

// On a fitted layer. `transfer` is empty if no target will be fitted.
SourceFit fit_source(const HiddenLayerDesign& design, const FitOptions& options,
                     const std::optional<TransferOptions>& transfer = {});

// Fits the layer first. The two fits share their subsample and their search for alpha.
std::pair<FittedLayer, SourceFit> fit_layer_and_source(
    const Dataset& data, HiddenLayerConfig config, const FitOptions& options,
    const std::optional<TransferOptions>& transfer, RowCounter* counter);

// From the packed sufficient statistics of the rows, and a sample of those rows for the search.
// options.form is ignored, since only the primal form can be solved from the statistics.
SourceFit fit_source_from_statistics(std::span<const double> packed_statistics, const Shift& shift,
                                     const HiddenLayerDesign& sample, const FitOptions& options,
                                     const std::optional<TransferOptions>& transfer);

}  // namespace telm
