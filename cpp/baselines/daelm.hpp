// The DAELM methods: one ridge regression on the target's rows and on down-weighted support rows.
#pragma once

#include "hidden/design.hpp"
#include "model/output_layer.hpp"

namespace telm {

struct BaselineFit {
  OutputLayer output_layer;
  double alpha;
  double term_weight;  // of the objective's second term: support_weight or graph_weight
};

// An empty `support_weight` or options.alpha is selected by leave-one-out on the target's rows.
BaselineFit fit_daelm(const HiddenLayerDesign& target, const HiddenLayerDesign& support,
                      std::optional<double> support_weight, const FitOptions& options);

}  // namespace telm
