#include "selection/subsample.hpp"

#include <map>
#include <numbers>
#include <numeric>
#include <set>

#include "data/fit_scaling.hpp"
#include "data/row_statistics.hpp"
#include "selection/defaults.hpp"

namespace telm {
namespace {

// A hash of `index` in (0, 1), by the mixing function of SplitMix64.
double hash_to_unit_interval(Index index) {
  std::uint64_t bits = std::uint64_t(index) + 0x9E3779B97F4A7C15U;
  bits = (bits ^ (bits >> 30U)) * 0xBF58476D1CE4E5B9U;
  bits = (bits ^ (bits >> 27U)) * 0x94D049BB133111EBU;
  return (double((bits ^ (bits >> 31U)) >> 11U) + 0.5) * 0x1p-53;
}

// Calls visit(row, rank) for the `max_per_stratum` rows of each stratum with the smallest
// get_key(row).
template <class GetKey, class Visit>
void visit_ranked_strata(const Labels& labels, Index row_count, Index max_per_stratum,
                         const GetKey& get_key, const Visit& visit) {
  std::vector<std::vector<std::pair<decltype(get_key(0)), Index>>> strata(labels.stratum_count());
  for (Index row = 0; row < row_count; ++row) {
    strata[labels.get_stratum(row)].emplace_back(get_key(row), row);
  }
  for (auto& members : strata) {
    const Index count = std::min(max_per_stratum, std::ssize(members));
    std::nth_element(members.begin(), members.begin() + count, members.end());
    std::sort(members.begin(), members.begin() + count);
    for (Index rank = 0; rank < count; ++rank) visit(members[rank].second, rank);
  }
}

// Priority sampling with key = u / weight. Within a stratum, u is a low-discrepancy sequence in the
// rank of the row's projection, so the rows with the smallest keys cover the whole distribution.
std::vector<double> compute_sampling_keys(const Dataset& data, const Row& column_std) {
  const Labels& labels = data.labels;
  const Column projections = project_rows_1d(data.features, column_std.cwiseInverse());
  const auto get_sort_key = [&](Index i) {
    const double first_output = labels.y != nullptr ? labels.y[i * labels.output_count] : 0;
    return std::tuple(projections[i], first_output, labels.get_sample_weight(i));
  };
  std::vector<double> keys(data.row_count());
  const auto set_key = [&](Index i, Index rank) {
    keys[i] = get_golden_ratio_point(rank) / labels.get_sample_weight(i);
  };
  visit_ranked_strata(labels, data.row_count(), data.row_count(), get_sort_key, set_key);
  return keys;
}

// w <- max(w, t), with each stratum's threshold t such that its weights sum to its total. Rows
// above the threshold are sampled with probability 1, so they represent only themselves.
void raise_weights_to_totals(std::vector<double>& weights, const Labels& labels,
                             const Row& stratum_totals) {
  std::vector<std::vector<double>> strata(stratum_totals.size());
  for (Index i = 0; i < std::ssize(weights); ++i) {
    strata[labels.get_stratum(i)].push_back(weights[i]);
  }
  Row thresholds = stratum_totals;
  for (Index c = 0; c < stratum_totals.size(); ++c) {
    std::ranges::sort(strata[c]);
    // t = min over k of (total - the sum of all but the k smallest weights) / k.
    double remainder = stratum_totals[c] - std::accumulate(strata[c].begin(), strata[c].end(), 0.0);
    for (Index count = 0; const double weight : strata[c]) {
      remainder += weight;
      thresholds[c] = std::min(thresholds[c], remainder / double(++count));
    }
  }
  for (Index i = 0; i < std::ssize(weights); ++i) {
    weights[i] = std::max(weights[i], thresholds[labels.get_stratum(i)]);
  }
}

// Caps the largest weights and scales all to a mean of 1. Returns the mean of the capped weights.
double cap_and_normalize_weights(std::vector<double>& weights) {
  constexpr double kMinWeight = 1e-200;  // leave-one-out divides by the square roots of weights
  std::vector<double> partitioned = weights;
  const auto cap = partitioned.begin() + std::ssize(partitioned) / kRowsPerCappedWeight;
  std::ranges::nth_element(partitioned, cap, std::greater());
  double mean = 0;
  for (double& weight : weights) {
    weight = std::min(weight, *cap);
    mean += weight / double(weights.size());
  }
  for (double& weight : weights) weight = std::max(weight / mean, kMinWeight);
  return mean;
}

std::vector<double> scale_weights_by_stratum(const Dataset& data, const Row& factors) {
  std::vector<double> weights(data.row_count());
  for (Index i = 0; i < data.row_count(); ++i) {
    weights[i] = data.labels.get_sample_weight(i) * factors[data.labels.get_stratum(i)];
  }
  return weights;
}

Dataset sample_candidate_rows(const Dataset& data) {
  // Data with stratum_totals is a sample already.
  if (data.row_count() <= kMaxScalingRows || data.labels.stratum_totals != nullptr) return data;
  std::vector<Index> indices = find_rare_class_rows(data.labels, data.row_count(), kRareClassRows);
  std::ranges::copy(sample_stratified_indices(data.row_count(), kMaxScalingRows),
                    std::back_inserter(indices));
  std::ranges::sort(indices);
  indices.erase(std::unique(indices.begin(), indices.end()), indices.end());
  return data.take(indices);
}

// Adds each duplicate's weight to its representative, which is an earlier row.
Subsample merge_duplicates(const Subsample& sample, RowIndices representatives) {
  Column totals = Column::Zero(sample.data.row_count());
  std::vector<Index> indices;
  for (Index i = 0; i < totals.size(); ++i) {
    totals[representatives[i]] += sample.data.labels.get_sample_weight(i);
    if (representatives[i] == i) indices.push_back(i);
  }
  std::vector<double> weights(indices.size());
  std::ranges::transform(indices, weights.begin(), [&](Index i) { return totals[i]; });
  const double capped_mean = cap_and_normalize_weights(weights);
  return {.data = sample.data.take(indices).with_sample_weight(std::move(weights)),
          .weight_scale = sample.weight_scale * capped_mean,
          .total_output_count = sample.total_output_count};
}

// The rows of the groups that come first in `sampling_order`.
std::vector<Index> select_group_rows(const Dataset& data, RowIndices sampling_order) {
  const std::int32_t* groups = data.labels.groups;
  std::map<std::int32_t, Index> group_sizes;
  for (Index i = 0; i < data.row_count(); ++i) ++group_sizes[groups[i]];
  std::set<std::int32_t> selected;
  for (Index row_count = 0; const Index i : sampling_order) {
    if (std::ssize(selected) >= kSearchGroupCount && row_count >= kSearchRows) break;
    if (selected.insert(groups[i]).second) row_count += group_sizes[groups[i]];
  }
  std::vector<Index> indices = make_index_range(0, data.row_count());
  std::erase_if(indices, [&](Index i) { return !selected.contains(groups[i]); });
  return indices;
}

// The groups are in the order of their first rows.
GroupedSubsample sort_by_group(Subsample sample) {
  std::map<std::int32_t, std::size_t> ranks;
  std::vector<std::vector<Index>> members;
  for (Index i = 0; i < sample.data.row_count(); ++i) {
    const auto [entry, is_new] = ranks.try_emplace(sample.data.labels.groups[i], members.size());
    if (is_new) members.emplace_back();
    members[entry->second].push_back(i);
  }
  std::vector<Index> order;
  std::vector<Index> group_starts{0};
  for (const std::vector<Index>& rows : members) {
    order.insert(order.end(), rows.begin(), rows.end());
    group_starts.push_back(std::ssize(order));
  }
  sample.data = sample.data.take(order);
  return {.sample = std::move(sample), .group_starts = std::move(group_starts)};
}

}  // namespace

Column project_rows_1d(const FeatureMatrix& features, const Row& scale, Index direction_index) {
  const Index offset = direction_index * scale.size();
  Row direction(scale.size());
  for (Index j = 0; j < direction.size(); ++j) {
    direction[j] =
        std::isfinite(scale[j]) ? (hash_to_unit_interval(offset + j) - 0.5) * scale[j] : 0;
  }
  const Column projections = compute_row_projections(features, direction);
  return projections.array().isNaN().select(0.0, projections);
}

double get_golden_ratio_point(Index index) {
  const double multiple = double(index + 1) * std::numbers::phi;
  return multiple - std::floor(multiple);
}

std::vector<Index> find_rare_class_rows(const Labels& labels, Index row_count,
                                        Index max_per_class) {
  std::vector<Index> counts(labels.stratum_count());
  for (Index i = 0; i < row_count; ++i) ++counts[labels.get_stratum(i)];
  // A rare class also has under a quarter of the mean class size. Otherwise hundreds of equal
  // classes would all be rare, although the search uses only some of them.
  const Index class_count = std::ssize(counts) - std::ranges::count(counts, 0);
  const Index threshold = row_count / std::max(kMaxScalingRows / kRareClassRows, 4 * class_count);
  std::vector<std::vector<Index>> rare_classes(counts.size());
  for (Index i = 0; i < row_count; ++i) {
    const Index stratum = labels.get_stratum(i);
    if (counts[stratum] < threshold) rare_classes[stratum].push_back(i);
  }
  std::vector<Index> indices;
  for (const std::vector<Index>& members : rare_classes) {
    for (const Index k : sample_stratified_indices(std::ssize(members), max_per_class)) {
      indices.push_back(members[k]);
    }
  }
  return indices;
}

std::vector<Index> sample_round_robin(const Labels& labels, std::span<const double> keys,
                                      Index max_count) {
  // (round, the class's pseudorandom position in a round, rank within the class, row).
  std::vector<std::tuple<Index, double, Index, Index>> order;
  const auto get_key = [&](Index i) { return keys[i]; };
  visit_ranked_strata(labels, std::ssize(keys), max_count, get_key, [&](Index i, Index rank) {
    order.emplace_back(rank / kRowsPerClassRound, hash_to_unit_interval(labels.get_stratum(i)),
                       rank, i);
  });
  std::vector<Index> indices(std::min(max_count, std::ssize(order)));
  std::nth_element(order.begin(), order.begin() + std::ssize(indices), order.end());
  std::sort(order.begin(), order.begin() + std::ssize(indices));
  for (std::size_t k = 0; k < indices.size(); ++k) indices[k] = std::get<3>(order[k]);
  return indices;
}

bool Subsample::is_loo_degenerate() const {
  const Labels& labels = data.labels;
  if (labels.is_classification()) {
    return labels.output_count < 2 || 2 * labels.output_count > data.row_count();
  }
  if (!labels.is_labeled()) return true;
  const auto y = data.y();
  return (y.rowwise() - y.row(0)).isZero(0);
}

SearchSubsample::SearchSubsample(const Dataset& data)
    : candidate_rows_(sample_candidate_rows(data)) {
  const Labels& labels = data.labels;
  stratum_totals_ = labels.stratum_totals != nullptr
                        ? Row(Eigen::Map<const Row>(labels.stratum_totals, labels.stratum_count()))
                        : Row(data.compute_stratum_weights());
  inverse_sampling_rates_ =
      divide_or_zero(stratum_totals_, candidate_rows_.compute_stratum_weights());
  std::vector<double> weights = scale_weights_by_stratum(candidate_rows_, inverse_sampling_rates_);
  cap_and_normalize_weights(weights);
  reweighted_rows_ = candidate_rows_.with_sample_weight(std::move(weights));
  statistics_ = compute_column_statistics(candidate_rows_.features, RowNorm::none,
                                          reweighted_rows_.labels.sample_weight);
  sampling_order_ =
      sample_round_robin(candidate_rows_.labels,
                         compute_sampling_keys(candidate_rows_, statistics_.stddev), kSearchRows);
  duplicates_ = find_duplicates(candidate_rows_.take(sampling_order_), statistics_.stddev);
}

const ColumnStatistics& SearchSubsample::get_robust_statistics() const {
  if (robust_statistics_) return *robust_statistics_;
  return robust_statistics_.emplace(
      trim_column_outliers(statistics_, take_first(kScalingSearchRows).data.features));
}

Subsample SearchSubsample::take_first(Index count) const {
  const Dataset sample = candidate_rows_.take(
      std::span(sampling_order_).first(std::min(count, std::ssize(sampling_order_))));
  std::vector<double> weights = scale_weights_by_stratum(sample, inverse_sampling_rates_);
  raise_weights_to_totals(weights, sample.labels, stratum_totals_);
  const double capped_mean = cap_and_normalize_weights(weights);
  // The weight scale is the mean, under `weights`, of the original weights after the same cap.
  double weighted_sum = 0;
  for (Index i = 0; i < sample.row_count(); ++i) {
    weighted_sum +=
        weights[i] * std::min(sample.labels.get_sample_weight(i), capped_mean * weights[i]);
  }
  const Subsample subsample{
      .data = sample.with_sample_weight(std::move(weights)).drop_absent_classes(),
      .weight_scale = std::min(capped_mean, weighted_sum / double(sample.row_count())),
      .total_output_count = sample.labels.output_count};
  const std::vector<Index>& representatives = duplicates_.representatives;
  return representatives.empty() ? subsample : merge_duplicates(subsample, representatives);
}

GroupedSubsample SearchSubsample::take_groups() const {
  const std::vector<Index> indices = select_group_rows(candidate_rows_, sampling_order_);
  if (std::ssize(indices) == candidate_rows_.row_count()) {
    return sort_by_group(take_first(kSearchRows));
  }
  return sort_by_group(SearchSubsample(candidate_rows_.take(indices)).take_first(kSearchRows));
}

}  // namespace telm
