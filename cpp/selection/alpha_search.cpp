#include "selection/alpha_search.hpp"

#include <numbers>

#include "hidden/design.hpp"
#include "model/calibration.hpp"

namespace telm {
namespace {

double round_to_log10_grid(double log10_value) {
  return std::round(kLog10GridResolution * log10_value) / kLog10GridResolution;
}

// Smoothed by Laplace's rule, (correct + 1) / (total + 2), so that it is neither 0 nor 1.
double compute_accuracy(const Matrix& scores, const Matrix& y, const Column& sample_weight) {
  double correct_weight = 0;
  for (Index i = 0; i < y.rows(); ++i) {
    Index predicted = 0;
    scores.row(i).maxCoeff(&predicted);
    if (y(i, predicted) > 0) correct_weight += sample_weight[i];
  }
  return (correct_weight + 1) / (sample_weight.sum() + 2);
}

}  // namespace

AlphaSearch::AlphaSearch(LeaveOneOut loo, const AlphaSearchOptions& options)
    : loo_(std::move(loo)),
      options_(options),
      y_(loo_.y().topRows(options.scored_row_count.value_or(loo_.y().rows()))),
      sample_weight_(loo_.sample_weight().head(y_.rows())) {
  const Row mean = compute_weighted_mean(loo_.y(), loo_.sample_weight());
  const Matrix squared_deviations = (loo_.y().rowwise() - mean).cwiseAbs2();
  total_sum_of_squares_ = compute_weighted_mean(squared_deviations, loo_.sample_weight());
  for (Index c = 0; c < mean.size(); ++c) {
    const double variance = total_sum_of_squares_[c];
    total_sum_of_squares_[c] *= has_output_variance(variance, mean[c]) ? sample_weight_.sum() : 0;
  }
}

AlphaSearch::AlphaSearch(StoredDesign& design, Index linear_node_count, bool fit_intercept,
                         const AlphaSearchOptions& options)
    : AlphaSearch(LeaveOneOut(design, {.linear_node_count = linear_node_count,
                                       .fit_intercept = fit_intercept,
                                       .allow_float = !options.fixed_alpha}),
                  options) {}

bool AlphaSearch::uses_brier_score() const {
  return options_.is_classification && options_.criterion == Criterion::error_after_drift;
}

// The minimum over inverse temperatures b of 4 sum_i w_i |softmax(b scores_i) - one_hot_i|^2. The
// factor 4 converts to y's scale of -1 to 1.
double AlphaSearch::compute_min_brier_score(const Matrix& residuals) const {
  constexpr double kMinUnnormalized = 1e-20;  // avoids subnormal numbers, which are slow
  using Array = Eigen::ArrayXXd;  // column-major, so that the inner loops run over the rows
  Array logits = y_ - residuals;
  logits.colwise() -= logits.rowwise().maxCoeff().eval();
  const Array one_hot = (y_.array() + 1) / 2;
  double min_score = std::numeric_limits<double>::infinity();
  for (const double initial : {1.0, std::numbers::sqrt2}) {
    Array unnormalized = (initial * logits).exp();
    for (int k = 0; initial * double(1 << k) <= kMaxBrierInverseTemperature; ++k) {
      const Eigen::ArrayXd inverse_sums = unnormalized.rowwise().sum().inverse();
      const Column row_scores =
          (unnormalized.colwise() * inverse_sums - one_hot).square().rowwise().sum();
      min_score = std::min(min_score, 4 * sample_weight_.dot(row_scores));
      unnormalized = unnormalized.max(kMinUnnormalized).square();  // exp(2 b x) = exp(b x)^2
    }
  }
  return min_score;
}

AlphaSearch::Evaluation AlphaSearch::evaluate(SearchPoint point) const {
  Matrix residuals = loo_.compute_residuals(point).topRows(y_.rows());
  const Row squared_errors = matmul(sample_weight_.transpose(), Matrix(residuals.cwiseAbs2()));
  const Row relative_errors = divide_or_zero(squared_errors, total_sum_of_squares_);
  double error = 0;
  if (uses_brier_score()) {
    const double loss = (1 - kSquaredErrorWeight) * compute_min_brier_score(residuals) +
                        kSquaredErrorWeight * squared_errors.sum();
    error = kClassificationErrorFloor + loss / total_sum_of_squares_.sum();
  } else {
    const Index nonconstant_count = (total_sum_of_squares_.array() > 0).count();
    error = kRegressionErrorFloor + relative_errors.sum() / double(nonconstant_count);
  }
  // Alpha counts twice: relative to the total variance, and to that of the nonlinear nodes alone.
  const double nonlinear_log10_alpha = point.log10_alpha + std::log10(1 + point.linear_ratio);
  const double penalty = options_.criterion == Criterion::error_after_drift
                             ? -kSmallAlphaPenalty * (point.log10_alpha + nonlinear_log10_alpha)
                             : 0;
  const double cost =
      std::isfinite(error) ? std::log(error) + penalty : std::numeric_limits<double>::infinity();
  return {.residuals = std::move(residuals), .relative_errors = relative_errors, .cost = cost};
}

void AlphaSearch::evaluate_batch(std::vector<Request> requests) {
  std::erase_if(requests, [](Request request) {
    return request.search->evaluations_.contains(request.point);
  });
  if (requests.empty()) return;
  // The smallest alpha is prepared first: if it needs Gram matrices in double, the rest reuse them.
  std::ranges::sort(requests, {}, [](Request request) { return request.point.log10_alpha; });
  for (const auto& [search, point] : requests) search->loo_.prepare(point);
  std::vector<Evaluation> results(requests.size());
  parallel_for(std::ssize(results),
               double(results.size()) * requests[0].search->loo_.estimate_residual_flops(),
               [&](Index k) { results[k] = requests[k].search->evaluate(requests[k].point); });
  for (std::size_t k = 0; const auto& [search, point] : requests) {
    search->evaluations_[point] = std::move(results[k++]);
  }
}

const AlphaSearch::Evaluation& AlphaSearch::get_evaluation(SearchPoint point) {
  evaluate_batch({{.search = this, .point = point}});
  return evaluations_.at(point);
}

double AlphaSearch::compute_cost(SearchPoint point) { return get_evaluation(point).cost; }

AlphaSearch::Minimum AlphaSearch::advance_line_search(const LineSearch& line_search,
                                                      std::vector<Request>& requests) {
  const std::size_t initial_request_count = requests.size();
  const double step = line_search.step;
  const auto make_point = [&](double log10_alpha) {
    return SearchPoint{.linear_ratio = line_search.linear_ratio, .log10_alpha = log10_alpha};
  };
  const auto get_cost = [&](double log10_alpha) {
    const Request request{.search = this, .point = make_point(log10_alpha)};
    if (evaluations_.contains(request.point)) return compute_cost(request.point);
    if (is_in_search_range(log10_alpha) && std::ranges::count(requests, request) == 0) {
      requests.push_back(request);
    }
    return std::numeric_limits<double>::infinity();
  };
  double log10_alpha = std::ranges::min(line_search.initial_log10_alphas, {}, get_cost);
  while (requests.size() == initial_request_count) {
    const double left_change = get_cost(log10_alpha - step) - get_cost(log10_alpha);
    const double right_change = get_cost(log10_alpha + step) - get_cost(log10_alpha);
    if (!(left_change < 0 || right_change < 0)) {
      const double offset = step / 2 * (left_change - right_change) / (left_change + right_change);
      return {.grid_point = make_point(log10_alpha),
              .log10_alpha = std::isfinite(offset) ? log10_alpha + offset : log10_alpha};
    }
    log10_alpha += left_change < 0 ? -step : step;
  }
  return {};
}

std::vector<AlphaSearch::Minimum> AlphaSearch::run_line_searches(
    std::span<const LineSearch> line_searches) {
  for (;;) {
    std::vector<Minimum> minima;
    std::vector<Request> requests;
    for (const LineSearch& line_search : line_searches) {
      minima.push_back(line_search.search->advance_line_search(line_search, requests));
    }
    if (requests.empty()) return minima;
    evaluate_batch(std::move(requests));
  }
}

AlphaSearch::LineSearch AlphaSearch::make_coarse_line_search(double linear_ratio) {
  return {.search = this,
          .linear_ratio = linear_ratio,
          .initial_log10_alphas = {kInitialLog10Alphas.begin(), kInitialLog10Alphas.end()},
          .step = kCoarseLog10AlphaStep};
}

AlphaSearch::Minimum AlphaSearch::find_minimum(double linear_ratio,
                                               std::optional<double> initial_log10_alpha) {
  if (options_.fixed_alpha) {
    SearchPoint point{.linear_ratio = linear_ratio, .log10_alpha = 0};
    point.log10_alpha = std::clamp(std::log10(*options_.fixed_alpha / compute_alpha(point)),
                                   -kMaxAbsFixedLog10Alpha, kMaxAbsFixedLog10Alpha);
    return {.grid_point = point, .log10_alpha = point.log10_alpha};
  }
  const auto run = [](const LineSearch& line_search) {
    return run_line_searches({&line_search, 1}).front();
  };
  const double initial = std::round(
      initial_log10_alpha ? *initial_log10_alpha
                          : run(make_coarse_line_search(linear_ratio)).grid_point.log10_alpha);
  return run({.search = this,
              .linear_ratio = linear_ratio,
              .initial_log10_alphas = {initial, initial - 1, initial + 1},
              .step = 1});
}

double AlphaSearch::compute_alpha(SearchPoint point) const {
  return std::pow(10, point.log10_alpha) * (1 + point.linear_ratio) * loo_.nonlinear_variance() *
         options_.weight_scale;
}

AlphaSearch::Minimum AlphaSearch::apply_separability_offset(Minimum minimum) {
  const Evaluation& evaluation = get_evaluation(minimum.grid_point);
  if (!std::isfinite(evaluation.cost)) return minimum;
  const double explained_fraction = std::max(1 - evaluation.relative_errors.mean(), 0.0);
  minimum.log10_alpha = std::min(
      minimum.log10_alpha + kSeparableLog10AlphaOffset * explained_fraction, kMaxLog10Alpha);
  if (minimum.log10_alpha > minimum.grid_point.log10_alpha + 0.5)
    minimum.grid_point.log10_alpha += 1;
  return minimum;
}

Row AlphaSearch::pool_over_classes(const Row& fractions) const {
  return Row::Constant(options_.total_output_count.value_or(y_.cols()),
                       fractions.dot(total_sum_of_squares_) / total_sum_of_squares_.sum());
}

AlphaSearchResult AlphaSearch::make_result(Minimum minimum) {
  if (uses_brier_score() && !options_.fixed_alpha) minimum = apply_separability_offset(minimum);
  const bool rounds_results = loo_.allows_float();
  const SearchPoint selected{.linear_ratio = minimum.grid_point.linear_ratio,
                             .log10_alpha = rounds_results
                                                ? round_to_log10_grid(minimum.log10_alpha)
                                                : minimum.log10_alpha};
  AlphaSearchResult result{.alpha = options_.fixed_alpha.value_or(compute_alpha(selected)),
                           .linear_ratio = selected.linear_ratio,
                           .weight_scale = options_.weight_scale};
  const Evaluation& evaluation = get_evaluation(minimum.grid_point);
  if (!std::isfinite(evaluation.cost)) return result;
  result.loo_errors = evaluation.relative_errors.cwiseMin(1);
  if (options_.is_classification) {
    result.loo_errors = pool_over_classes(result.loo_errors);
    // The temperature is converted to the full class count.
    const Index class_count = result.loo_errors.size();
    result.temperature = fit_temperature(y_ - evaluation.residuals, y_, sample_weight_) *
                         get_typical_temperature(class_count) / get_typical_temperature(y_.cols());
    result.loo_accuracy = compute_accuracy(y_ - evaluation.residuals, y_, sample_weight_);
  }
  if (rounds_results) {
    for (double& error : result.loo_errors) {
      error = std::pow(10, round_to_log10_grid(std::log10(error)));
    }
  }
  return result;
}

AlphaSearchOptions make_alpha_search_options(const Subsample& sample) {
  return {.is_classification = sample.data.labels.is_classification(),
          .weight_scale = sample.weight_scale,
          .total_output_count = sample.total_output_count};
}

AlphaSearchResult evaluate_alpha_loo(const Layer& layer, const SearchSubsample& subsample,
                                     const FitOptions& options, Criterion criterion) {
  const Subsample sample = subsample.take_first(kSearchRows);
  AlphaSearchOptions search_options = make_alpha_search_options(sample);
  search_options.criterion = criterion;
  search_options.fixed_alpha = options.alpha;
  StoredDesign design(HiddenLayerDesign(layer, sample.data));
  const double duplicate_radius =
      compute_hidden_duplicate_radius(design, layer.linear_node_count(), layer.feature_count());
  AlphaSearch search(design, layer.linear_node_count(), options.fit_intercept, search_options);
  const double linear_ratio = search.loo().get_linear_ratio();
  if (sample.is_loo_degenerate()) {
    const SearchPoint fallback{.linear_ratio = linear_ratio, .log10_alpha = kFallbackLog10Alpha};
    return {.alpha = options.alpha.value_or(search.compute_alpha(fallback)),
            .linear_ratio = linear_ratio};
  }
  AlphaSearchResult result = search.make_result(search.find_minimum(linear_ratio));
  result.duplicate_radius = duplicate_radius;
  // With a fixed alpha, the temperature must not depend on whether this function was called.
  if (options.alpha) result.temperature = 0;
  return result;
}

}  // namespace telm
