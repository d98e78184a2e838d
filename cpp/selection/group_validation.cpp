#include "selection/group_validation.hpp"

#include "hidden/design.hpp"
#include "ridge/ridge.hpp"

namespace telm {
namespace {

// Each column's weighted sum of squares about the means of the groups.
Row sum_squares_within_groups(const Matrix& values, const Column& sample_weight,
                              RowIndices group_starts) {
  Row sums = Row::Zero(values.cols());
  for (std::size_t k = 0; k + 1 < group_starts.size(); ++k) {
    const Index count = group_starts[k + 1] - group_starts[k];
    const Column weights = sample_weight.segment(group_starts[k], count);
    Matrix deviations = values.middleRows(group_starts[k], count);
    deviations.rowwise() -= compute_weighted_mean(deviations, weights);
    sums += matmul(weights.transpose(), Matrix(deviations.cwiseAbs2()));
  }
  return sums;
}

AlphaSearch::Minimum find_group_minimum(AlphaSearch& search, double linear_ratio,
                                        double loo_alpha) {
  // The error across groups often has a second minimum, at a much larger alpha.
  const double loo_log10_alpha = std::round(std::log10(
      loo_alpha / search.compute_alpha({.linear_ratio = linear_ratio, .log10_alpha = 0})));
  const AlphaSearch::LineSearch line_search{
      .search = &search,
      .linear_ratio = linear_ratio,
      .initial_log10_alphas = {kInitialGroupLog10Alphas[0], kInitialGroupLog10Alphas[1],
                               loo_log10_alpha},
      .step = 1};
  return AlphaSearch::run_line_searches({&line_search, 1}).front();
}

}  // namespace

std::optional<GroupValidation> validate_across_groups(const Layer& layer,
                                                      const SearchSubsample& subsample,
                                                      const FitOptions& options,
                                                      AlphaSearchResult& search_result) {
  GroupedSubsample grouped = subsample.take_groups();
  const Subsample& sample = grouped.sample;
  const Index row_count = sample.data.row_count();
  const Index group_count = std::ssize(grouped.group_starts) - 1;
  if (group_count < 2 || group_count == row_count || sample.is_loo_degenerate()) return {};

  // Squared error across groups selects too large an alpha for classes, so they keep theirs.
  const bool is_classification = sample.data.labels.is_classification();
  AlphaSearchOptions search_options = make_alpha_search_options(sample);
  search_options.fixed_alpha = is_classification ? search_result.alpha : options.alpha;
  StoredDesign design(HiddenLayerDesign(layer, sample.data));
  AlphaSearch search(LeaveOneOut(design, {.linear_node_count = layer.linear_node_count(),
                                          .fit_intercept = options.fit_intercept,
                                          .allow_float = false,
                                          .group_starts = grouped.group_starts}),
                     search_options);
  const LeaveOneOut& loo = search.loo();
  const double linear_ratio = loo.get_linear_ratio();
  const AlphaSearch::Minimum minimum =
      search_options.fixed_alpha ? search.find_minimum(linear_ratio)
                                 : find_group_minimum(search, linear_ratio, search_result.alpha);
  const AlphaSearch::Evaluation& evaluation = search.get_evaluation(minimum.grid_point);
  if (!std::isfinite(evaluation.cost)) return {};

  const AlphaSearchResult group_result = search.make_result(minimum);
  const Row& total_squares = search.total_sum_of_squares();
  const auto compute_within_fraction = [&](const Matrix& values) -> Row {
    return divide_or_zero(
        sum_squares_within_groups(values, loo.sample_weight(), grouped.group_starts),
        total_squares);
  };
  Row errors = evaluation.relative_errors;
  Row group_mean_variance = (1 - compute_within_fraction(loo.y()).array()).max(0);
  group_mean_variance = (total_squares.array() > 0).select(group_mean_variance, 0.0);
  if (is_classification) {
    search_result.temperature = group_result.temperature;
    errors = search.pool_over_classes(errors);
    group_mean_variance = search.pool_over_classes(group_mean_variance);
  } else {
    // Each group's mean takes one degree of freedom. The whole error counts as one more row, which
    // matters only if nearly every group has a single row.
    search_result.loo_errors =
        ((double(row_count) * compute_within_fraction(evaluation.residuals) + errors) /
         double(row_count - group_count + 1))
            .cwiseMin(1);
    // Further rows of the same groups add less than independent rows would, so alpha grows with
    // the square root of their number.
    const double row_ratio = subsample.total_weight() / sample.weight_scale / double(row_count);
    search_result.alpha =
        options.alpha.value_or(group_result.alpha * std::sqrt(std::max(row_ratio, 1.0)));
  }
  return GroupValidation{.grouped = std::move(grouped),
                         .scores = loo.y() - evaluation.residuals,
                         .errors = std::move(errors),
                         .group_mean_variance = std::move(group_mean_variance)};
}

}  // namespace telm
