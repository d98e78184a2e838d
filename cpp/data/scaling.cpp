#include "data/scaling.hpp"

#include <stdexcept>
#include <string>

namespace telm {
namespace {

void require_finite_row(const Eigen::Map<Row>& row, const std::int32_t* columns) {
  for (Index j = 0; j < row.size(); ++j) {
    if (std::isfinite(row[j])) continue;
    throw std::invalid_argument(std::string("Input X contains ") +
                                (std::isnan(row[j]) ? "NaN" : "infinity") + " in column " +
                                std::to_string(columns != nullptr ? columns[j] : j) + ".");
  }
}

}  // namespace

void normalize_row(RowNorm norm, Eigen::Map<Row> row, const std::int32_t* columns) {
  const auto compute_total = [&] {
    return norm == RowNorm::hellinger ? row.lpNorm<1>() : row.squaredNorm();
  };
  double total = compute_total();
  if (!(total > 1e-280 && total < 1e280)) {
    // Either a value is not finite, or the total is near underflow or overflow.
    require_finite_row(row, columns);
    if (norm == RowNorm::none || row.isZero(0)) return;
    row /= row.cwiseAbs().maxCoeff();
    total = compute_total();
  }
  if (norm == RowNorm::unit) row *= 1 / std::sqrt(total);
  if (norm != RowNorm::hellinger) return;
  const double inverse_total = 1 / total;
  for (double& value : std::span(row.data(), row.size())) {
    value = std::copysign(std::sqrt(std::abs(value) * inverse_total), value);
  }
}

template <class T>
double Scaling::apply(Eigen::Map<Row> row, T* out) const {
  if (norm != RowNorm::none) normalize_row(norm, row);
  const auto scaled = (row - center).cwiseProduct(scale);
  const double scaled_norm = scaled.norm();
  if (!std::isfinite(scaled_norm)) require_finite_row(row, nullptr);
  Eigen::Map<RowOf<T>>(out, row.size()) = scaled.template cast<T>();
  return scaled_norm;
}

void write_scaled(const FeatureMatrix& features, const Scaling& scaling, Strided<double> out) {
  parallel_for(features.rows, 2 * estimate_pass_flops(features.rows, features.cols), [&](Index i) {
    Row row = features.read_row(i);
    scaling.apply({row.data(), row.size()}, out.at(i));
  });
}

SparseRow read_normalized(const FeatureMatrix& features, Index row, RowNorm norm, Row& values) {
  const SparseRow stored = features.get_sparse_row(row);
  const auto value_count = Index(stored.values.size());
  if (values.size() < value_count) values.resize(2 * value_count);
  std::copy(stored.values.begin(), stored.values.end(), values.data());
  if (value_count > 0) normalize_row(norm, {values.data(), value_count}, stored.columns.data());
  return {stored.columns, {values.data(), stored.values.size()}};
}

template double Scaling::apply(Eigen::Map<Row>, float*) const;
template double Scaling::apply(Eigen::Map<Row>, double*) const;

}  // namespace telm
