#include "ridge/design.hpp"

#include "ridge/defaults.hpp"

namespace telm {
namespace {

Design::Shape make_stored_shape(Index row_count, Index feature_count, Index output_count) {
  return {.row_count = row_count,
          .feature_count = feature_count,
          .output_count = output_count,
          .flops_per_row = estimate_pass_flops(1, feature_count)};
}

}  // namespace

void RowMetadata::assign_rows(Index first, const RowMetadata& source) {
  const Index count = source.sample_weight.size();
  y.middleRows(first, count) = source.y;
  sample_weight.segment(first, count) = source.sample_weight;
  rounding_error.segment(first, count) = source.rounding_error;
}

Index get_rows_per_task(Index row_count, double flops_per_row) {
  const Index thread_count = get_thread_count(double(row_count) * flops_per_row);
  const Index task_count =
      round_up(std::max(ceil_div(row_count, kMaxRowsPerReadTask), Index{1}), thread_count);
  return std::max(ceil_div(row_count, task_count), kMinRowsPerReadTask);
}

StoredDesign::StoredDesign(const Design& design, RowIndices indices)
    : DesignOf(make_stored_shape(Index(indices.size()), design.shape().feature_count,
                                 design.shape().output_count)),
      features_(shape().row_count, shape().feature_count),
      metadata_(read_rows(design, indices, features_.view(), [](auto&&...) {})) {}

StoredDesign::StoredDesign(Buffer<double> features, RowMetadata metadata)
    : DesignOf(make_stored_shape(features.view().rows, features.view().cols, metadata.y.cols())),
      features_(std::move(features)),
      metadata_(std::move(metadata)) {}

Shift StoredDesign::compute_means() const {
  const Row fractions = metadata_.sample_weight / metadata_.sample_weight.sum();
  return {.features = matmul(fractions, features()), .y = matmul(fractions, metadata_.y)};
}

StackedDesign::StackedDesign(const Design& top, const Design& bottom)
    : DesignOf(
          {.row_count = top.shape().row_count + bottom.shape().row_count,
           .feature_count = top.shape().feature_count,
           .output_count = top.shape().output_count,
           .flops_per_row = std::max(top.shape().flops_per_row, bottom.shape().flops_per_row)}),
      top_(top),
      bottom_(bottom) {}

void StackedDesign::prepare(bool use_double) const {
  top_.prepare(use_double);
  bottom_.prepare(use_double);
}

}  // namespace telm
