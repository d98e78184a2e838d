#include "hidden/layer.hpp"

#include <stdexcept>

#include "hidden/defaults.hpp"
#include "ridge/design.hpp"

namespace telm {
namespace {

void require_no_overflow(double magnitude) {
  if (std::isfinite(magnitude)) return;
  throw std::invalid_argument(
      "X is too large in magnitude for this hidden layer: the preactivations overflow");
}

}  // namespace

Layer::Layer(Scaling scaling, std::shared_ptr<const Projection> projection, const Row& bias,
             Activation activation, LinearNodes linear)
    : scaling_(scaling),
      fused_scaling_(std::move(scaling)),
      projection_(std::move(projection)),
      activation_(activation),
      linear_(linear),
      bias_(make_padded_buffer<double>(bias)),
      float_bias_(make_padded_buffer<float>(bias)),
      bias_rms_(bias.norm() / std::sqrt(double(bias.size()))) {
  fused_scaling_.scale.array() *= projection_->get_input_scale().array();
}

std::shared_ptr<const Layer> Layer::with_scaling(Scaling scaling) const {
  return std::make_shared<Layer>(std::move(scaling), projection_, map(bias_.view()), activation_,
                                 linear_);
}

void Layer::write_input_weights(Strided<double> out) const {
  const Row scale = projection_->get_input_scale();
  parallel_for(
      feature_count(),
      double(feature_count()) * projection_->estimate_flops_per_row(double(feature_count())),
      [&](Index j) {
        map(out).row(j) = projection_->project_row(scale[j] * Row::Unit(feature_count(), j));
      });
}

double Layer::estimate_flops_per_row(const FeatureMatrix& features) const {
  const Index middle_row = features.rows / 2;
  // The middle row represents a sparse matrix, with a constant for the overhead of a row.
  const auto value_count = double(features.is_sparse() && features.rows > 0
                                      ? Index(features.get_sparse_row(middle_row).values.size()) + 8
                                      : features.cols);
  return projection_->estimate_flops_per_row(value_count) + 40 * value_count +
         32 * double(node_count());
}

void Layer::prepare(const FeatureMatrix& features, bool use_double) const {
  projection_->prepare(use_double);
  if (!features.is_sparse()) return;
  projected_center_.initialize([&] {
    return projection_->project_row(fused_scaling_.center.cwiseProduct(fused_scaling_.scale));
  });
}

double Layer::estimate_rounding_error(double preactivation_rms) const {
  if (!(preactivation_rms > 1e-18 && preactivation_rms < 1e18)) {
    return std::numeric_limits<double>::infinity();
  }
  const double preactivation_error =
      kFloatUnitRoundoff * projection_->estimate_error_growth() * preactivation_rms;
  return std::max(estimate_activation_error(activation_, preactivation_error, preactivation_rms),
                  linear_.count > 0 ? linear_.gain * preactivation_error : 0);
}

double Layer::estimate_output_scale(double preactivation_rms) const {
  return std::max(activation_ == Activation::relu ? preactivation_rms : kBoundedActivationScale,
                  linear_.count > 0 ? linear_.gain * preactivation_rms : 0);
}

template <class T>
void Layer::project_dense(const FeatureMatrix& features, RowIndices indices, Strided<T> out,
                          double* preactivation_rms) const {
  const Index batch_size = std::min(get_dense_batch_size(features), out.rows);
  const Buffer<double> unscaled(batch_size, feature_count());
  const Buffer<T> scaled(batch_size, feature_count());
  for (Index first = 0; first < out.rows; first += batch_size) {
    const Index count = std::min(batch_size, out.rows - first);
    features.read_dense(indices.subspan(first, count), unscaled.view().row_range(0, count));
    for (Index i = 0; i < count; ++i) {
      preactivation_rms[first + i] =
          fused_scaling_.apply({unscaled.view().at(i), feature_count()}, scaled.view().at(i));
    }
    projection_->project(Strided<const T>(scaled.view().row_range(0, count)),
                         out.row_range(first, count));
  }
}

template <class T>
void Layer::project_sparse(const FeatureMatrix& features, RowIndices indices, Strided<T> out,
                           double* preactivation_rms) const {
  const RowOf<T> projected_center = (*projected_center_).template cast<T>();
  const double center_rms = (*projected_center_).norm() / std::sqrt(double(node_count()));
  Row values;
  for (Index i = 0; i < out.rows; ++i) {
    const SparseRow row = read_normalized(features, indices[i], fused_scaling_.norm, values);
    const auto count = Index(row.columns.size());
    for (Index k = 0; k < count; ++k) values[k] *= fused_scaling_.scale[row.columns[k]];
    preactivation_rms[i] = std::hypot(values.head(count).norm(), center_rms);
    projection_->project(row, out.row_range(i, 1));
    map(out).row(i) -= projected_center;
  }
}

template <class T>
Column Layer::compute(const FeatureMatrix& features, RowIndices indices, Strided<T> out) const {
  Column preactivation_rms(out.rows);
  if (features.is_sparse()) {
    project_sparse(features, indices, out, preactivation_rms.data());
  } else {
    project_dense(features, indices, out, preactivation_rms.data());
  }
  require_no_overflow(preactivation_rms.sum());
  const Strided<T> nonlinear = out.col_range(0, node_count() - linear_.count);
  if constexpr (std::is_same_v<T, float>) {
    activate(activation_, nonlinear, float_bias_.view().data);
  } else {
    activate(activation_, nonlinear, bias_.view().data);
  }
  if (linear_.count > 0) {
    map(out).rightCols(linear_.count) *= T(linear_.gain);
    clear_padding(out.col_range(0, node_count()));
  }
  for (double& rms : preactivation_rms) rms = std::sqrt(rms * rms + bias_rms_ * bias_rms_);
  return preactivation_rms;
}

template <class T>
void Layer::transform(const FeatureMatrix& features, Strided<T> out) const {
  const double flops_per_row = estimate_flops_per_row(features) * sizeof(T) / 4;
  prepare(features, std::is_same_v<T, double>);
  parallel_for_ranges(features.rows, get_rows_per_task(features.rows, flops_per_row),
                      double(features.rows) * flops_per_row, [&](Index first, Index count) {
                        const Buffer<T> block(count, node_count());
                        const Column preactivation_rms =
                            compute(features, make_index_range(first, count), block.view());
                        // The product overflows if a preactivation exceeds about 1e36, near float's
                        // maximum.
                        if (std::is_same_v<T, float>) {
                          require_no_overflow(preactivation_rms.maxCoeff() * 1e272);
                        }
                        map(out.row_range(first, count)) = map(block.view());
                      });
}

template Column Layer::compute(const FeatureMatrix&, RowIndices, Strided<float>) const;
template Column Layer::compute(const FeatureMatrix&, RowIndices, Strided<double>) const;
template void Layer::transform(const FeatureMatrix&, Strided<float>) const;
template void Layer::transform(const FeatureMatrix&, Strided<double>) const;

}  // namespace telm
