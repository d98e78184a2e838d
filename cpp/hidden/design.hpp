// The design whose features are a hidden layer's outputs for a dataset.
#pragma once

#include <atomic>

#include "data/dataset.hpp"
#include "hidden/layer.hpp"
#include "ridge/design.hpp"

namespace telm {

// Counts the rows that a layer has computed, for progress reporting.
using RowCounter = std::atomic<Index>;

class HiddenLayerDesign final : public DesignOf<HiddenLayerDesign> {
 public:
  HiddenLayerDesign(const Layer& layer, Dataset data, RowCounter* counter = nullptr)
      : DesignOf({.row_count = data.row_count(),
                  .feature_count = layer.node_count(),
                  .output_count = data.labels.output_count,
                  .flops_per_row = layer.estimate_flops_per_row(data.features)}),
        layer_(layer),
        data_(std::move(data)),
        counter_(counter) {}

  [[nodiscard]] const Layer& layer() const { return layer_; }
  [[nodiscard]] const Dataset& data() const { return data_; }
  [[nodiscard]] const Labels& labels() const { return data_.labels; }
  [[nodiscard]] RowCounter* counter() const { return counter_; }
  void prepare(bool use_double) const override { layer_.prepare(data_.features, use_double); }

  template <class T>
  RowMetadata read_as(RowIndices indices, Strided<T> out) const {
    const Labels& labels = data_.labels;
    RowMetadata metadata(out.rows, labels.output_count);
    const Column preactivation_rms = layer_.compute(data_.features, indices, out);
    metadata.y.setConstant(-1);
    for (Index i = 0; i < out.rows; ++i) {
      metadata.rounding_error[i] = layer_.estimate_rounding_error(preactivation_rms[i]);
      metadata.sample_weight[i] = labels.get_sample_weight(indices[i]);
      if (labels.is_classification()) {
        metadata.y(i, labels.classes[indices[i]]) = 1;
      } else if (labels.is_labeled()) {
        std::copy_n(labels.y + indices[i] * labels.output_count, labels.output_count,
                    metadata.y.row(i).data());
      }
    }
    if (counter_ != nullptr) *counter_ += out.rows;
    return metadata;
  }

 private:
  const Layer& layer_;
  Dataset data_;
  RowCounter* counter_;
};

}  // namespace telm
