#include "bindings/data.hpp"

#include <bit>

#include "data/column_statistics.hpp"
#include "data/row_iteration.hpp"

namespace telm::bindings {
namespace {

using ArrayOwners = std::vector<py::object>;

constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr double kMinFinite = std::numeric_limits<double>::lowest();
constexpr double kMinPositive = std::numeric_limits<double>::denorm_min();

// Exactly `size` values in [low, high), kept alive in `owners`.
template <class T>
const T* read_bounded_values(const py::handle& value, Index size, double low, double high,
                             ArrayOwners& owners, const char* name) {
  const auto array = Array<T>::ensure(value);
  require(array && array.size() == size, "{} must be an array of {} numbers", name, size);
  const T* values = array.data();
  const auto is_in_range = [&](T entry) { return double(entry) >= low && double(entry) < high; };
  bool is_valid = true;
  for (Index i = 0; i < size; ++i) is_valid &= is_in_range(values[i]);  // no branch, so vectorized
  if (!is_valid) {
    raise_value_error("{} must lie in [{}, {}), got {}", name, low, high,
                      *std::find_if_not(values, values + size, is_in_range));
  }
  owners.push_back(array);
  return values;
}

FeatureMatrix read_sparse_features(const py::handle& matrix, ArrayOwners& owners) {
  const auto values = Array<double>::ensure(matrix.attr("data"));
  require_shape(values, {kAnySize}, "X.data");
  owners.push_back(values);
  FeatureMatrix features;
  std::tie(features.rows, features.cols) = matrix.attr("shape").cast<std::pair<Index, Index>>();
  features.values = values.data();
  features.row_starts = read_bounded_values<std::int64_t>(
      matrix.attr("indptr"), features.rows + 1, 0, double(values.size() + 1), owners, "X.indptr");
  require(std::is_sorted(features.row_starts, features.row_starts + features.rows + 1),
          "X.indptr must be non-decreasing");
  features.columns = read_bounded_values<std::int32_t>(matrix.attr("indices"), values.size(), 0,
                                                       double(features.cols), owners, "X.indices");
  return features;
}

FeatureMatrix read_feature_matrix(const py::handle& record, Index feature_count,
                                  ArrayOwners& owners) {
  const bool is_array = py::isinstance<py::array>(record);
  const py::object matrix =
      is_array ? py::reinterpret_borrow<py::object>(record) : py::object(record.attr("matrix"));
  FeatureMatrix features = py::isinstance<py::array>(matrix)
                               ? read_dense_features(py::reinterpret_borrow<py::array>(matrix))
                               : read_sparse_features(matrix, owners);
  const py::object row_indices = is_array ? py::none() : py::object(record.attr("row_indices"));
  if (!row_indices.is_none()) {
    const auto row_count = Index(py::len(row_indices));
    features.selection = read_bounded_values<std::int64_t>(
        row_indices, row_count, 0, double(features.rows), owners, "row_indices");
    features.rows = row_count;
  }
  require(features.rows > 0 && features.cols > 0, "X must not be empty, got shape ({}, {})",
          features.rows, features.cols);
  require(feature_count == kAnySize || features.cols == feature_count,
          "X has {} features, but the hidden layer has {}", features.cols, feature_count);
  return features;
}

double compute_max_abs(const py::object& X, int n_threads) {
  const Dataset dataset = read_features(X);
  return run(n_threads, [&] {
    const ColumnStatistics statistics =
        compute_column_statistics(dataset.features, RowNorm::none, nullptr);
    check_range(statistics);
    return statistics.max_abs();
  });
}

py::object encode_integer_labels(const Array<std::int64_t>& y) {
  require(y.size() > 0, "y must not be empty");
  Array<std::int32_t> class_indices(y.size());
  const auto size = std::size_t(y.size());
  const auto classes = encode_integers({y.data(), size}, {class_indices.mutable_data(), size});
  if (classes.empty()) return py::none();
  return py::make_tuple(Array<std::int64_t>(std::ssize(classes), classes.data()), class_indices);
}

}  // namespace

FeatureMatrix read_dense_features(const py::array& array) {
  const py::dtype dtype = array.dtype();
  require_shape(array, {kAnySize, kAnySize}, "X");
  require(std::string_view("fiub").find(dtype.kind()) != std::string_view::npos,
          "X must hold real numbers, got dtype {}", dtype);
  const char swapped_order = std::endian::native == std::endian::little ? '>' : '<';
  FeatureMatrix features;
  features.rows = array.shape(0);
  features.cols = array.shape(1);
  features.data = static_cast<const std::byte*>(array.data());
  features.row_bytes = array.strides(0);
  features.col_bytes = array.strides(1);
  features.type = {dtype.kind(), dtype.itemsize(), dtype.byteorder() == swapped_order};
  return features;
}

Dataset read_features(const py::handle& record, Index feature_count) {
  const auto owners = std::make_shared<ArrayOwners>();
  return {read_feature_matrix(record, feature_count, *owners), {}, owners};
}

Dataset read_dataset(const py::handle& record, Index feature_count) {
  const auto owners = std::make_shared<ArrayOwners>();
  const FeatureMatrix features =
      read_feature_matrix(record.attr("features"), feature_count, *owners);
  Labels labels{record.attr("n_outputs").cast<Index>()};
  require(
      labels.output_count > 0 && labels.output_count <= std::numeric_limits<std::int32_t>::max(),
      "n_outputs must be a positive 32-bit integer, got {}", labels.output_count);
  if (const py::object y = record.attr("y"); py::isinstance<py::array_t<double>>(y)) {
    labels.y = read_bounded_values<double>(y, features.rows * labels.output_count, kMinFinite,
                                           kInfinity, *owners, "y");
  } else if (!y.is_none()) {
    labels.classes = read_bounded_values<std::int32_t>(y, features.rows, 0,
                                                       double(labels.output_count), *owners, "y");
  }
  if (const py::object weights = record.attr("sample_weight"); !weights.is_none()) {
    labels.sample_weight = read_bounded_values<double>(weights, features.rows, kMinPositive,
                                                       kInfinity, *owners, "sample_weight");
  }
  if (const py::object totals = record.attr("class_totals"); !totals.is_none()) {
    labels.stratum_totals = read_bounded_values<double>(totals, labels.stratum_count(), 0,
                                                        kInfinity, *owners, "sum(sample_weight)");
  }
  if (const py::object groups = record.attr("groups"); !groups.is_none()) {
    labels.groups =
        read_bounded_values<std::int32_t>(groups, features.rows, 0, kInfinity, *owners, "groups");
  }
  return {features, labels, owners};
}

void bind_data(py::module_& module) {
  module.def(
      "check_finite",
      [](const py::object& X, int n_threads) {
        const Dataset dataset = read_features(X);
        run(n_threads, [&] { check_finite(dataset.features); });
      },
      "X"_a, "n_threads"_a);
  module.def("compute_max_abs", &compute_max_abs, "X"_a, "n_threads"_a);
  module.def("encode_integers", &encode_integer_labels, "y"_a);
}

}  // namespace telm::bindings
