// The subsample on which a source's layer and alpha are selected.
//
// A search is cubic in its row count, so it uses a few hundred rows. The sample is stratified by
// class, favors rows of large weight, and is reweighted to represent the full data. It does not
// depend on the order of the rows or on the units of the columns.
#pragma once

#include <optional>

#include "data/column_statistics.hpp"
#include "data/dataset.hpp"
#include "data/scaling.hpp"
#include "selection/duplicates.hpp"

namespace telm {

// The projection of each row, times `scale`, on a fixed pseudorandom direction. It serves as a sort
// key that, barring coincidences, only identical rows share.
Column project_rows_1d(const FeatureMatrix& features, const Row& scale, Index direction_index = 0);

// frac((index + 1) phi). The indices with the smallest values are evenly spaced in any range.
double get_golden_ratio_point(Index index);

// At most `max_per_class` rows of each class that a uniform sample of kMaxScalingRows rows would
// nearly miss.
std::vector<Index> find_rare_class_rows(const Labels& labels, Index row_count, Index max_per_class);

// At most `max_count` rows. In each round, every class contributes the kRowsPerClassRound of its
// remaining rows that have the smallest keys.
std::vector<Index> sample_round_robin(const Labels& labels, std::span<const double> keys,
                                      Index max_count);

struct Subsample {
  Dataset data;              // with a mean weight of 1, and outputs only for the classes present
  double weight_scale;       // the sample weight of a typical row in the full data
  Index total_output_count;  // of the full data

  // Whether leave-one-out is uninformative: y is absent or constant, or the classes average fewer
  // than two rows.
  [[nodiscard]] bool is_loo_degenerate() const;
};

struct GroupedSubsample {
  Subsample sample;                 // sorted by group
  std::vector<Index> group_starts;  // each group's first row, and then the row count
};

// Not thread-safe, because get_robust_statistics caches its result.
class SearchSubsample {
 public:
  explicit SearchSubsample(const Dataset& data);

  // At most kMaxScalingRows rows plus those of rare classes, weighted to represent the full data.
  [[nodiscard]] const Dataset& rows() const { return reweighted_rows_; }
  [[nodiscard]] const ColumnStatistics& statistics() const { return statistics_; }
  // statistics() with each column's outliers trimmed.
  [[nodiscard]] const ColumnStatistics& get_robust_statistics() const;

  // The first min(count, kSearchRows) rows in sampling order, so that samples are nested.
  // Duplicates among them are merged.
  [[nodiscard]] Subsample take_first(Index count) const;

  // Up to kSearchRows rows of some of the groups, which the data must have. Neither the selection
  // nor the order depends on the groups' ids.
  [[nodiscard]] GroupedSubsample take_groups() const;

  [[nodiscard]] double total_weight() const { return stratum_totals_.sum(); }  // of the full data
  [[nodiscard]] double distinct_fraction() const { return duplicates_.distinct_fraction; }

 private:
  Dataset candidate_rows_;      // with their original weights
  Row stratum_totals_;          // each stratum's weight in the full data
  Row inverse_sampling_rates_;  // stratum_totals_ over each stratum's weight in candidate_rows_
  Dataset reweighted_rows_;
  ColumnStatistics statistics_;
  mutable std::optional<ColumnStatistics> robust_statistics_;
  std::vector<Index> sampling_order_;  // indices into candidate_rows_
  Duplicates duplicates_;              // of the rows in sampling order
};

// A SearchSubsample that is constructed on first use, and shared by the steps of one fit.
class LazySubsample {
 public:
  explicit LazySubsample(const Dataset& data) : data_(data) {}

  [[nodiscard]] const Dataset& data() const { return data_; }
  [[nodiscard]] const SearchSubsample& get() const {
    return subsample_ ? *subsample_ : subsample_.emplace(data_);
  }

 private:
  const Dataset& data_;
  mutable std::optional<SearchSubsample> subsample_;
};

}  // namespace telm
