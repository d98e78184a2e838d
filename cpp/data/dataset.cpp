#include "data/dataset.hpp"

namespace telm {
namespace {

struct SubsetStorage {
  std::vector<std::int64_t> selection;
  std::vector<std::int32_t> classes;
  std::vector<double> y;
  std::vector<double> sample_weight;
  std::vector<std::int32_t> groups;
};

// Copies the given rows, of `width` entries each, to `destination`. Returns null for a null
// `source`.
template <class T>
const T* gather_rows(std::vector<T>& destination, const T* source, RowIndices indices,
                     Index width = 1) {
  if (source == nullptr) return nullptr;
  destination.reserve(indices.size() * width);
  for (const Index index : indices) {
    destination.insert(destination.end(), source + index * width, source + (index + 1) * width);
  }
  return destination.data();
}

}  // namespace

Column Dataset::compute_stratum_weights() const {
  Column totals = Column::Zero(labels.stratum_count());
  for (Index i = 0; i < row_count(); ++i) {
    totals[labels.get_stratum(i)] += labels.get_sample_weight(i);
  }
  if (!is_finite(totals)) {
    throw std::invalid_argument(
        "sample_weight is too large in magnitude: its sum overflows; rescale it");
  }
  return totals;
}

Dataset Dataset::take(RowIndices indices) const {
  const auto owned = std::make_shared<SubsetStorage>();
  for (const Index index : indices) owned->selection.push_back(features.get_stored_index(index));
  Dataset subset{
      .features = features,
      .labels = {.output_count = labels.output_count,
                 .classes = gather_rows(owned->classes, labels.classes, indices),
                 .y = gather_rows(owned->y, labels.y, indices, labels.output_count),
                 .sample_weight = gather_rows(owned->sample_weight, labels.sample_weight, indices),
                 .groups = gather_rows(owned->groups, labels.groups, indices)},
      .storage = owned};
  subset.features.rows = Index(indices.size());
  subset.features.selection = owned->selection.data();
  return subset;
}

Dataset Dataset::with_sample_weight(std::vector<double> sample_weight) const {
  const auto owned =
      std::make_shared<std::pair<Dataset, std::vector<double>>>(*this, std::move(sample_weight));
  Dataset reweighted{features, labels, owned};
  reweighted.labels.sample_weight = owned->second.data();
  return reweighted;
}

Dataset Dataset::drop_absent_classes() const {
  if (!labels.is_classification()) return *this;
  std::vector<std::int32_t> present_classes(labels.classes, labels.classes + row_count());
  const auto owned =
      std::make_shared<std::pair<Dataset, std::vector<std::int32_t>>>(*this, present_classes);
  std::ranges::sort(present_classes);
  present_classes.erase(std::unique(present_classes.begin(), present_classes.end()),
                        present_classes.end());
  for (std::int32_t& code : owned->second) {
    code = std::int32_t(std::ranges::lower_bound(present_classes, code) - present_classes.begin());
  }
  return {.features = features,
          .labels = {.output_count = std::ssize(present_classes),
                     .classes = owned->second.data(),
                     .sample_weight = labels.sample_weight,
                     .groups = labels.groups},
          .storage = owned};
}

std::vector<std::int64_t> encode_integers(std::span<const std::int64_t> labels,
                                          std::span<std::int32_t> codes) {
  const auto [min_label, max_label] = std::ranges::minmax(labels);
  if (std::uint64_t(max_label) - std::uint64_t(min_label) > labels.size() + 1024) return {};
  std::vector<std::int32_t> code_by_offset(max_label - min_label + 1, -1);
  for (const std::int64_t label : labels) code_by_offset[label - min_label] = 0;
  std::vector<std::int64_t> classes;
  for (Index offset = 0; offset < std::ssize(code_by_offset); ++offset) {
    if (code_by_offset[offset] < 0) continue;
    code_by_offset[offset] = std::int32_t(classes.size());
    classes.push_back(min_label + offset);
  }
  for (std::size_t i = 0; i < labels.size(); ++i) codes[i] = code_by_offset[labels[i] - min_label];
  return classes;
}

}  // namespace telm
