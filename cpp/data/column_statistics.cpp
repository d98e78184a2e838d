#include "data/column_statistics.hpp"

#include <stdexcept>

#include "data/defaults.hpp"
#include "data/row_iteration.hpp"
#include "platform/format_number.hpp"

namespace telm {
namespace {

// For each column, statistics of d = x - shift. The shift prevents cancellation in the variance.
struct ColumnAccumulator {
  Row total_weight;
  Row sum;          // of w d
  Row sum_squares;  // of w d^2
  Row minimum;
  Row maximum;

  explicit ColumnAccumulator(Index column_count)
      : total_weight(Row::Zero(column_count)),
        sum(total_weight),
        sum_squares(total_weight),
        minimum(Row::Constant(column_count, std::numeric_limits<double>::infinity())),
        maximum(-minimum) {}

  void merge(const ColumnAccumulator& other) {
    total_weight += other.total_weight;
    sum += other.sum;
    sum_squares += other.sum_squares;
    minimum = minimum.cwiseMin(other.minimum);
    maximum = maximum.cwiseMax(other.maximum);
  }

  void add_value(Index col, double shifted, double weight) {
    total_weight[col] += weight;
    sum[col] += weight * shifted;
    sum_squares[col] += weight * shifted * shifted;
    minimum[col] = std::min(minimum[col], shifted);
    maximum[col] = std::max(maximum[col], shifted);
  }
};

double get_weight_or_one(const double* sample_weight, Index row) {
  return sample_weight != nullptr ? sample_weight[row] : 1;
}

ColumnAccumulator accumulate_dense_columns(const FeatureMatrix& features, RowNorm norm,
                                           const double* sample_weight, const Row& shift) {
  // The chunks depend only on the shape, so the result does not depend on the thread count.
  const Index chunk_count =
      std::clamp(features.rows / 64, Index{1}, features.cols > 65536 ? 2 : Index{16});
  const Index chunk_rows = ceil_div(features.rows, chunk_count);
  std::vector<ColumnAccumulator> chunks(chunk_count, ColumnAccumulator(features.cols));
  const auto accumulate_chunk = [&](Index first, Index count) {
    ColumnAccumulator& chunk = chunks[first / chunk_rows];
    double total_weight = 0;
    for_each_dense_row(features, first, count, norm, [&](Index i, Eigen::Map<Row>& row) {
      const double weight = get_weight_or_one(sample_weight, i);
      row -= shift;
      total_weight += weight;
      chunk.sum += weight * row;
      chunk.sum_squares += weight * row.cwiseAbs2();
      chunk.minimum = chunk.minimum.cwiseMin(row);
      chunk.maximum = chunk.maximum.cwiseMax(row);
    });
    chunk.total_weight.setConstant(total_weight);
  };
  parallel_for_ranges(features.rows, chunk_rows,
                      3 * estimate_pass_flops(features.rows, features.cols), accumulate_chunk);
  for (Index i = 1; i < chunk_count; ++i) chunks[0].merge(chunks[i]);
  return std::move(chunks[0]);
}

ColumnAccumulator accumulate_sparse_columns(const FeatureMatrix& features, RowNorm norm,
                                            const double* sample_weight, const Row& shift) {
  ColumnAccumulator accumulator(features.cols);
  Row values;
  double total_weight = 0;
  for (Index i = 0; i < features.rows; ++i) {
    const SparseRow row = read_normalized(features, i, norm, values);
    const double weight = get_weight_or_one(sample_weight, i);
    total_weight += weight;
    for (std::size_t k = 0; k < row.columns.size(); ++k) {
      accumulator.add_value(row.columns[k], row.values[k] - shift[row.columns[k]], weight);
    }
  }
  // A column's implicit zeros enter as one value with their total weight.
  for (Index col = 0; col < features.cols; ++col) {
    if (accumulator.total_weight[col] < total_weight) {
      accumulator.add_value(col, -shift[col], total_weight - accumulator.total_weight[col]);
    }
  }
  return accumulator;
}

// The nonzero values of each column in `column_indices`, which is sorted.
std::vector<std::vector<double>> collect_nonzero_values(const FeatureMatrix& features,
                                                        const std::vector<Index>& column_indices) {
  std::vector<std::vector<double>> values(column_indices.size());
  Row dense(features.is_sparse() ? 0 : features.cols);
  for (Index i = 0; i < features.rows; ++i) {
    if (features.is_sparse()) {
      const SparseRow row = features.get_sparse_row(i);
      for (std::size_t k = 0; k < row.columns.size(); ++k) {
        const auto match = std::ranges::lower_bound(column_indices, row.columns[k]);
        if (match == column_indices.end() || *match != row.columns[k] || row.values[k] == 0) {
          continue;
        }
        values[match - column_indices.begin()].push_back(row.values[k]);
      }
      continue;
    }
    features.read_dense({&i, 1}, dense);
    for (std::size_t k = 0; k < column_indices.size(); ++k) {
      if (dense[column_indices[k]] != 0) values[k].push_back(dense[column_indices[k]]);
    }
  }
  return values;
}

}  // namespace

ColumnStatistics compute_column_statistics(const FeatureMatrix& features, RowNorm norm,
                                           const double* sample_weight) {
  // With the first row as the shift, a constant column sums to exactly zero.
  Row shift = features.read_row(0);
  normalize_row(norm, {shift.data(), shift.size()});
  const auto accumulate =
      features.is_sparse() ? accumulate_sparse_columns : accumulate_dense_columns;
  const ColumnAccumulator totals = accumulate(features, norm, sample_weight, shift);
  const Row shifted_mean = totals.sum.cwiseQuotient(totals.total_weight);
  const Row variance =
      totals.sum_squares.cwiseQuotient(totals.total_weight) - shifted_mean.cwiseAbs2();
  return {.mean = shift + shifted_mean,
          .stddev = variance.cwiseMax(0).cwiseSqrt(),
          .minimum = shift + totals.minimum,
          .maximum = shift + totals.maximum};
}

void check_range(const ColumnStatistics& columns) {
  const double max_range = (columns.maximum - columns.minimum).maxCoeff();
  if (max_range > 1e140 || (max_range > 0 && max_range < 1e-140)) {
    throw std::invalid_argument(
        "X must vary by between 1e-140 and 1e140, but its largest column range is " +
        format_number(max_range) + "; rescale it");
  }
}

ColumnStatistics trim_column_outliers(ColumnStatistics columns, const FeatureMatrix& sample) {
  auto& [mean, stddev, minimum, maximum] = columns;
  std::vector<Index> candidates;
  for (Index j = 0; j < mean.size(); ++j) {
    const double max_distance = std::max(maximum[j] - mean[j], mean[j] - minimum[j]);
    if (max_distance > kOutlierScreeningStddevs * stddev[j]) candidates.push_back(j);
  }
  if (candidates.empty()) return columns;
  const Index tail_count = sample.rows / kTrimmedTailDivisor;
  for (std::size_t k = 0;
       std::vector<double>& values : collect_nonzero_values(sample, candidates)) {
    const Index j = candidates[k++];
    if (std::ssize(values) <= tail_count) continue;
    values.resize(sample.rows);  // appends the zeros
    std::ranges::sort(values);
    const Row trimmed =
        Eigen::Map<const Row>(values.data() + tail_count, sample.rows - 2 * tail_count);
    const double robust_stddev = (trimmed[trimmed.size() - 1] - trimmed[0]) / kTrimmedRangeStddevs;
    if (!(robust_stddev > 0 && stddev[j] > kMaxStddevInflation * robust_stddev)) continue;
    mean[j] = trimmed.mean();
    stddev[j] = robust_stddev;
  }
  return columns;
}

}  // namespace telm
