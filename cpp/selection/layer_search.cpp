#include "selection/layer_search.hpp"

#include <numbers>

#include "data/row_statistics.hpp"
#include "hidden/design.hpp"
#include "selection/defaults.hpp"

namespace telm {
namespace {

Scaling fit_robust_scaling(ScalingMethod method, const SearchSubsample& subsample) {
  if (method == ScalingMethod::hellinger) return fit_scaling(method, subsample.rows());
  const ColumnStatistics& columns = subsample.get_robust_statistics();
  return ignore_constant_columns(fit_scaling(method, columns), columns);
}

struct ScalingCandidate {
  ScalingMethod method;
  double selection_penalty;  // multiplies the error
};

std::vector<ScalingCandidate> list_scaling_candidates(const SearchSubsample& subsample) {
  const ColumnStatistics& columns = subsample.statistics();
  const Index feature_count = columns.mean.size();
  std::vector<ScalingCandidate> candidates{
      {.method = ScalingMethod::standard, .selection_penalty = 1},
      {.method = ScalingMethod::center, .selection_penalty = kNonstandardScalingPenalty}};
  // Near zero, square roots amplify an offset nonlinearly, so no drift correction can remove it.
  const Index single_sign_count =
      (columns.minimum.array() >= 0 || columns.maximum.array() <= 0).count();
  if (2 * single_sign_count > feature_count) {
    const bool is_histogram =
        feature_count >= kMinHistogramFeatures && subsample.rows().labels.y == nullptr;
    candidates.push_back({.method = ScalingMethod::hellinger,
                          .selection_penalty = is_histogram ? kHistogramHellingerPenalty
                                                            : kNonstandardScalingPenalty});
  }
  return candidates;
}

// gain^2 x_i . x_j for the scaled rows x, approximated by a random projection with a fixed seed.
struct PreactivationKernel {
  RowMetadata metadata;
  Matrix values;

  PreactivationKernel(const Scaling& scaling, const Dataset& data) {
    const Index node_count = std::min(get_transform_length(data.features.cols, kScalingSearchNodes),
                                      kScalingSearchNodes);
    LayerParameters parameters = draw_orthogonal_parameters(0, data.features.cols, node_count);
    parameters.linear = {.count = node_count, .gain = 1};
    const auto layer = parameters.make_layer(scaling);
    const StoredDesign projected(HiddenLayerDesign(*layer, data));
    metadata = projected.metadata();
    values = compute_gram(projected.features()) / double(node_count);
  }
};

// A search on the infinite-width limit of a sigmoid layer, which does not depend on the seed.
// A sigmoid is approximately affine in erf(t sqrt(pi) / 4), whose kernel is proportional to
//   asin(p_ij / sqrt((1 + p_ii) (1 + p_jj))),   p = pi / 8 gain_multiplier^2 (kernel + 1)
// (Williams 1997, "Computing with infinite networks"). Eigen is faster at the equivalent atan.
AlphaSearch make_infinite_width_search(const PreactivationKernel& kernel, const Subsample& sample,
                                       double gain_multiplier) {
  const double scale = std::numbers::pi / 8 * gain_multiplier * gain_multiplier;
  const Index size = kernel.values.rows();
  const Row normalizers = 1 + scale * (kernel.values.diagonal().array() + 1);
  Matrix arcsine_kernel(size, size);
  for (Index i = 0; i < size; ++i) {
    const auto p = scale * (kernel.values.row(i).tail(size - i).array() + 1);
    const auto determinants = normalizers[i] * normalizers.tail(size - i).array() - p.square();
    arcsine_kernel.row(i).tail(size - i) = (p / determinants.max(1).sqrt()).atan();
  }
  mirror_upper<double>(arcsine_kernel);
  return {LeaveOneOut(kernel.metadata, arcsine_kernel, kernel.values),
          make_alpha_search_options(sample)};
}

// A scaling or gain to compare. evaluate_layer_candidates sets all but the first two members.
struct LayerCandidate {
  double selection_penalty = 1;  // multiplies the error
  bool allow_linear_nodes = false;
  double cost = std::numeric_limits<double>::infinity();
  double linear_ratio = kLinearRatios.front();  // that attains `cost`
  // The optima at the first and the last of kLinearRatios.
  double nonlinear_log10_alpha = kFallbackLog10Alpha;
  double linear_log10_alpha = kFallbackLog10Alpha;

  [[nodiscard]] double compute_penalized_cost() const { return cost + std::log(selection_penalty); }
};

// make_search(k) returns the AlphaSearch of candidates[k]. Returns the best candidate's index.
template <class MakeSearch>
Index evaluate_layer_candidates(std::span<LayerCandidate> candidates, Index row_count,
                                const MakeSearch& make_search) {
  std::vector<std::optional<AlphaSearch>> searches(candidates.size());
  parallel_for(std::ssize(candidates),
               double(candidates.size()) * 200 * double(row_count * row_count),
               [&](Index k) { searches[k] = make_search(k); });
  std::vector<AlphaSearch::LineSearch> line_searches;
  std::vector<std::size_t> candidate_indices;
  for (std::size_t k = 0; k < candidates.size(); ++k) {
    AlphaSearch& search = searches[k].value();  // NOLINT(bugprone-unchecked-optional-access)
    for (const double linear_ratio : {kLinearRatios.front(), kLinearRatios.back()}) {
      if (linear_ratio == kLinearRatios.back() && !candidates[k].allow_linear_nodes) continue;
      line_searches.push_back(search.make_coarse_line_search(linear_ratio));
      candidate_indices.push_back(k);
    }
  }
  const auto minima = AlphaSearch::run_line_searches(line_searches);
  std::vector<AlphaSearch::Request> vertices;
  vertices.reserve(minima.size());
  for (std::size_t k = 0; k < minima.size(); ++k) {
    vertices.push_back({.search = line_searches[k].search,
                        .point = {.linear_ratio = line_searches[k].linear_ratio,
                                  .log10_alpha = minima[k].log10_alpha}});
  }
  AlphaSearch::evaluate_batch(vertices);
  for (std::size_t k = 0; k < minima.size(); ++k) {
    const auto get_cost = [&](SearchPoint point) {
      return vertices[k].search->compute_cost(point);
    };
    const SearchPoint best =
        std::ranges::min({minima[k].grid_point, vertices[k].point}, {}, get_cost);
    LayerCandidate& candidate = candidates[candidate_indices[k]];
    // The first ratio's optimum is also the default for the last, which may not be searched.
    candidate.linear_log10_alpha = best.log10_alpha;
    if (best.linear_ratio != kLinearRatios.back())
      candidate.nonlinear_log10_alpha = best.log10_alpha;
    if (const double cost = get_cost(best); cost < candidate.cost) {
      candidate.cost = cost;
      candidate.linear_ratio = best.linear_ratio;
    }
  }
  return std::ranges::min_element(candidates, {}, &LayerCandidate::compute_penalized_cost) -
         candidates.begin();
}

struct SelectedScaling {
  ScalingMethod method{};
  Scaling scaling;
  LayerCandidate candidate{};
};

SelectedScaling select_scaling(const SearchSubsample& subsample, const Subsample& sample,
                               bool allow_linear_nodes) {
  const std::vector<ScalingCandidate> methods = list_scaling_candidates(subsample);
  if (sample.is_loo_degenerate()) {
    const ScalingMethod method =
        std::ranges::min(methods, {}, &ScalingCandidate::selection_penalty).method;
    return {.method = method, .scaling = fit_robust_scaling(method, subsample)};
  }
  std::vector<Scaling> scalings;
  std::vector<LayerCandidate> candidates;
  for (const auto& [method, selection_penalty] : methods) {
    scalings.push_back(fit_robust_scaling(method, subsample));
    // A linear model of square roots can fit the source well, but is not robust to drift.
    candidates.push_back(
        {.selection_penalty = selection_penalty,
         .allow_linear_nodes = allow_linear_nodes && method != ScalingMethod::hellinger});
  }
  const Index best = evaluate_layer_candidates(candidates, sample.data.row_count(), [&](Index k) {
    return make_infinite_width_search(PreactivationKernel(scalings[k], sample.data), sample, 1);
  });
  return {.method = methods[best].method,
          .scaling = std::move(scalings[best]),
          .candidate = candidates[best]};
}

// Multiplies the gain and bias by the best of kGainMultipliers, if that lowers the cost.
void select_gain(LayerParameters& parameters, SelectedScaling& selected, const Subsample& sample) {
  const PreactivationKernel kernel(selected.scaling, sample.data);
  std::array<LayerCandidate, kGainMultipliers.size()> candidates;
  for (int step_count = 0; LayerCandidate& candidate : candidates) {
    candidate.selection_penalty = std::pow(kGainStepPenalty, ++step_count);
  }
  const Index best = evaluate_layer_candidates(candidates, sample.data.row_count(), [&](Index k) {
    return make_infinite_width_search(kernel, sample, kGainMultipliers[k]);
  });
  if (!(candidates[best].compute_penalized_cost() < selected.candidate.cost)) return;
  selected.candidate.nonlinear_log10_alpha = candidates[best].nonlinear_log10_alpha;
  selected.candidate.linear_ratio = candidates[best].linear_ratio;
  parameters.gain *= kGainMultipliers[best];
  parameters.bias *= kGainMultipliers[best];
}

// One Hadamard block spans the features, so linear nodes beyond `transform_length` are redundant.
Index count_linear_nodes(Index node_count, Index transform_length) {
  if (node_count < 2 * kLinearNodeStep) return 0;
  const Index max_count = node_count / (node_count >= kLargeLayerNodeCount ? 2 : 4);
  const Index count = std::min(transform_length, std::max(max_count, kLinearNodeStep));
  return node_count - round_up(node_count - count, kLinearNodeStep);
}

// The best of kLinearRatios. The one that `candidate` selected gets a line search, and the others
// are evaluated at one alpha each.
SearchPoint select_linear_ratio(AlphaSearch& search, const LayerCandidate& candidate) {
  const double nonlinear_log10_alpha = std::round(candidate.nonlinear_log10_alpha);
  std::array points{
      SearchPoint{.linear_ratio = kLinearRatios[0], .log10_alpha = nonlinear_log10_alpha},
      SearchPoint{.linear_ratio = kLinearRatios[1], .log10_alpha = nonlinear_log10_alpha},
      SearchPoint{.linear_ratio = kLinearRatios[2],
                  .log10_alpha = std::round(candidate.linear_log10_alpha)}};
  SearchPoint& preferred =
      *std::ranges::find(points, candidate.linear_ratio, &SearchPoint::linear_ratio);
  // These points are needed whatever the line search does, so they are evaluated concurrently.
  std::vector<AlphaSearch::Request> requests{{.search = &search, .point = points[0]},
                                             {.search = &search, .point = points[2]}};
  for (const double log10_alpha : {preferred.log10_alpha - 1, preferred.log10_alpha + 1}) {
    if (!is_in_search_range(log10_alpha)) continue;
    requests.push_back(
        {.search = &search,
         .point = {.linear_ratio = preferred.linear_ratio, .log10_alpha = log10_alpha}});
  }
  AlphaSearch::evaluate_batch(requests);
  preferred = search.find_minimum(preferred.linear_ratio, preferred.log10_alpha).grid_point;
  points[1].log10_alpha = points[0].log10_alpha;
  return std::ranges::min(points, {},
                          [&](SearchPoint point) { return search.compute_cost(point); });
}

// Makes the last nodes linear, with the gain that gives the best linear ratio.
std::optional<AlphaSearchResult> add_linear_nodes(LayerParameters& parameters,
                                                  const SelectedScaling& selected,
                                                  const Subsample& sample) {
  parameters.linear = {.count = count_linear_nodes(parameters.bias.size(), parameters.signs.cols()),
                       .gain = 1};
  if (parameters.linear.count == 0) return {};
  const auto layer = parameters.make_layer(selected.scaling);
  StoredDesign design(HiddenLayerDesign(*layer, sample.data));
  const double duplicate_radius =
      compute_hidden_duplicate_radius(design, parameters.linear.count, layer->feature_count());
  AlphaSearch search(design, parameters.linear.count, /*fit_intercept=*/true,
                     make_alpha_search_options(sample));
  SearchPoint best{.linear_ratio = kLinearRatios.front(), .log10_alpha = kFallbackLog10Alpha};
  AlphaSearchResult result{.alpha = search.compute_alpha(best), .linear_ratio = best.linear_ratio};
  if (!sample.is_loo_degenerate()) {
    best = select_linear_ratio(search, selected.candidate);
    result = search.make_result(search.find_minimum(best.linear_ratio, best.log10_alpha));
    result.duplicate_radius = duplicate_radius;
  }
  parameters.linear.gain = std::sqrt(best.linear_ratio * search.loo().nonlinear_variance() /
                                     search.loo().linear_variance());
  return result;
}

}  // namespace

FittedLayer fit_layer(const LazySubsample& lazy_subsample, HiddenLayerConfig config) {
  const Dataset& data = lazy_subsample.data();
  LayerParameters& parameters = config.parameters;
  if (config.scaling) {
    auto layer =
        parameters.make_layer(fit_scaling(*config.scaling, data.subsample(kMaxScalingRows)));
    return {
        .parameters = std::move(parameters), .scaling = *config.scaling, .layer = std::move(layer)};
  }
  const SearchSubsample& subsample = lazy_subsample.get();
  const Subsample scaling_sample = subsample.take_first(kScalingSearchRows);
  SelectedScaling selected = select_scaling(subsample, scaling_sample,
                                            config.allow_node_search && config.allow_linear_nodes);
  std::optional<AlphaSearchResult> search_result;
  if (config.allow_node_search && data.labels.is_labeled()) {
    if (data.features.cols <= kMaxGainSearchFeatures && !scaling_sample.is_loo_degenerate()) {
      select_gain(parameters, selected, scaling_sample);
    }
    if (config.allow_linear_nodes) {
      search_result = add_linear_nodes(parameters, selected, subsample.take_first(kSearchRows));
    }
  }
  auto layer = parameters.make_layer(std::move(selected.scaling));
  return {.parameters = std::move(parameters),
          .scaling = selected.method,
          .layer = std::move(layer),
          .search_result = std::move(search_result)};
}

}  // namespace telm
