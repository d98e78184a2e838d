#include "adaptation/adapt.hpp"

#include "adaptation/point_estimate.hpp"
#include "adaptation/supervised.hpp"
#include "graph/defaults.hpp"
#include "graph/knn_graph.hpp"

namespace telm {
namespace {

std::optional<Dataset> subsample_unlabeled(const std::optional<Dataset>& unlabeled,
                                           Index labeled_count) {
  if (!unlabeled || labeled_count >= kMaxGraphRows) return {};
  return unlabeled->subsample(kMaxGraphRows - labeled_count);
}

}  // namespace

AdaptResult adapt(const SourceStatistics& source, const Layer& layer, const Dataset& labeled,
                  const std::optional<Dataset>& unlabeled, const AdaptOptions& options) {
  const Labels& labels = labeled.labels;
  const bool is_classification = labels.is_classification();
  const Index graph_row_count =
      unlabeled && is_classification
          ? std::min(labeled.row_count() + unlabeled->row_count(), kMaxGraphRows)
          : 0;
  require_ridge_memory({.row_count = labeled.row_count() + labels.stratum_count(),
                        .feature_count = layer.node_count(),
                        .output_count = labels.output_count,
                        .flops_per_row = 0},
                       options.form, 2 * estimate_graph_bytes(graph_row_count, layer.node_count()));
  require_source_accuracy(source, options.transfer, options.use_mixed_precision);

  const SupervisedProblem problem{.source = source,
                                  .source_layer = layer,
                                  .labeled = labeled,
                                  .unlabeled = subsample_unlabeled(unlabeled, labeled.row_count()),
                                  .options = options};
  const bool is_default = source.is_centered && options.transfer.is_default();
  if (is_classification) {
    AdaptResult result =
        is_default ? adapt_classifier(problem) : adapt_classifier_at_point(problem);
    result.output_layer.output_scale = Row::Ones(labels.output_count);
    return result;
  }
  if (is_default) return adapt_regressor(problem);
  AdaptResult result = adapt_regressor_at_point(problem);
  result.output_layer.output_scale = source.moments.compute_y_std();
  return result;
}

}  // namespace telm
