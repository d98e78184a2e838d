#include "baselines/daelm.hpp"

#include "baselines/defaults.hpp"
#include "data/row_iteration.hpp"
#include "source/fit.hpp"

namespace telm {
namespace {

// A design with its sample weights multiplied by `factor`.
class ReweightedDesign final : public DesignOf<ReweightedDesign> {
 public:
  ReweightedDesign(const Design& design, double factor)
      : DesignOf(design.shape()), design_(design), factor_(factor) {}

  void prepare(bool in_double) const override { design_.prepare(in_double); }

  template <class T>
  RowMetadata read_as(RowIndices indices, Strided<T> out) const {
    RowMetadata metadata = design_.read(indices, out);
    metadata.sample_weight *= factor_;
    return metadata;
  }

 private:
  const Design& design_;
  double factor_;
};

// Returns visit(design), for the target's rows followed by the support rows of nonzero weight.
template <class Visit>
auto visit_pooled_design(const Design& target, const Design& support, double support_weight,
                         const Visit& visit) {
  if (support_weight == 0) return visit(target);
  return visit(StackedDesign(target, ReweightedDesign(support, support_weight)));
}

struct DaelmParameters {
  double support_weight = 0;
  AlphaSearchResult search_result;
};

DaelmParameters select_daelm_parameters(const HiddenLayerDesign& target,
                                        const HiddenLayerDesign& support,
                                        std::span<const double> support_weights,
                                        const FitOptions& options) {
  const StoredDesign target_sample(
      target, sample_stratified_indices(target.shape().row_count, kDaelmSearchTargetRows));
  const StoredDesign support_sample(
      support, sample_stratified_indices(support.shape().row_count, kDaelmSearchSupportRows));
  const double inverse_sampling_rate =
      double(support.shape().row_count) / double(support_sample.shape().row_count);
  DaelmParameters best;
  std::optional<double> min_cost;
  for (const double support_weight : support_weights) {
    const auto evaluate = [&](const Design& pooled) {
      StoredDesign design(pooled);  // a copy of the activations, which the search overwrites
      AlphaSearch search(design, /*linear_node_count=*/0, options.fit_intercept,
                         {.is_classification = true,
                          .criterion = Criterion::squared_error,
                          .fixed_alpha = options.alpha,
                          .scored_row_count = target_sample.shape().row_count,
                          .weight_scale = design.metadata().sample_weight.mean()});
      const AlphaSearch::Minimum minimum = search.find_minimum(/*linear_ratio=*/0);
      const double cost = search.compute_cost(minimum.grid_point);
      if (min_cost && !(cost < *min_cost)) return;
      min_cost = cost;
      best = {.support_weight = support_weight, .search_result = search.make_result(minimum)};
    };
    visit_pooled_design(target_sample, support_sample, support_weight * inverse_sampling_rate,
                        evaluate);
  }
  return best;
}

}  // namespace

BaselineFit fit_daelm(const HiddenLayerDesign& target, const HiddenLayerDesign& support,
                      std::optional<double> support_weight, const FitOptions& options) {
  require_ridge_memory(StackedDesign(target, support).shape(), options.form);
  DaelmParameters parameters;
  if (support_weight && options.alpha) {
    parameters = {.support_weight = *support_weight, .search_result = {.alpha = *options.alpha}};
  } else {
    const std::span<const double> candidates =
        support_weight ? std::span<const double>(&*support_weight, 1) : kSupportWeights;
    parameters = select_daelm_parameters(target, support, candidates, options);
  }
  const double alpha = parameters.search_result.alpha;
  // The solver validates only the rows that it reads.
  if (parameters.support_weight == 0) check_finite(support.data().features);
  const RidgeFit fit = visit_pooled_design(
      target, support, parameters.support_weight,
      [&](const Design& pooled) { return solve_ridge(pooled, options.make_ridge_options(alpha)); });
  return {.output_layer = make_output_layer(fit, target.labels(), parameters.search_result),
          .alpha = alpha,
          .term_weight = parameters.support_weight};
}

}  // namespace telm
