// SS-ELM. Its graph term, graph_weight tr(beta^T H^T Laplacian H beta), enters the ridge solver as
// one row per edge (i, j): h_i - h_j, with y = 0 and the sample weight graph_weight affinity_ij.
#pragma once

#include "baselines/daelm.hpp"

namespace telm {

// The graph's vertices are at most kMaxGraphRows of `graph_rows`, which may be labeled or not.
// Alpha is selected without the graph term.
BaselineFit fit_ss_elm(const HiddenLayerDesign& labeled, const Design& graph_rows,
                       std::optional<double> graph_weight, const FitOptions& options);

}  // namespace telm
