#include <stdexcept>
#include <string>

#include "hidden/projection.hpp"
#include "platform/lazy.hpp"

namespace telm {
namespace {

// Eigen's summation order would depend on the alignment of the caller's array.
template <class T>
double compute_sum_of_squares(const T* values, Index count) {
  constexpr Index kLaneCount = 32;
  Eigen::Array<double, kLaneCount, 1> accumulators = Eigen::Array<double, kLaneCount, 1>::Zero();
  Index i = 0;
  for (; i + kLaneCount <= count; i += kLaneCount) {
    for (Index lane = 0; lane < kLaneCount; ++lane) {
      accumulators[lane] += double(values[i + lane]) * values[i + lane];
    }
  }
  for (; i < count; ++i) accumulators[i % kLaneCount] += double(values[i]) * values[i];
  return accumulators.sum();
}

template <class Weight>
class DenseProjection final : public ProjectionOf<DenseProjection<Weight>> {
 public:
  explicit DenseProjection(Strided<const Weight> weights)
      : weights_(weights), row_rms_(weights.rows) {
    parallel_for_each_weight_row([&](Index row, Eigen::Map<const RowOf<Weight>> values) {
      const double squared_norm = compute_sum_of_squares(values.data(), values.size());
      if (!(squared_norm < 1e300)) {
        throw std::invalid_argument(
            "the weights contain NaN, infinity or values beyond 1e150 in row " +
            std::to_string(row));
      }
      row_rms_[row] = squared_norm > 0 ? std::sqrt(squared_norm / double(values.size()))
                                       : double(values.cwiseAbs().maxCoeff());
    });
  }

  explicit DenseProjection(Buffer<Weight> weights) : DenseProjection(weights.view()) {
    owned_ = std::move(weights);
  }

  [[nodiscard]] Row get_input_scale() const override { return row_rms_; }
  [[nodiscard]] double estimate_flops_per_row(double value_count) const override {
    // A stored value of a sparse row counts four times, because it bypasses the register tile.
    return value_count * double(weights_.cols) * (value_count < double(weights_.rows) ? 4 : 1);
  }
  [[nodiscard]] double estimate_error_growth() const override {
    const auto term_count = double(weights_.rows);
    return std::sqrt(3 + std::min(term_count, 256.0) / 2 + term_count / 512);
  }
  void prepare(bool use_double) const override {
    if (use_double) get_panels<double>().initialize([&] { return pack_weights<double>(); });
    if (!use_double) get_panels<float>().initialize([&] { return pack_weights<float>(); });
  }

  [[nodiscard]] Row project_row(const Row& row) const override {
    Row outputs = Row::Zero(weights_.cols);
    for (Index j = 0; j < row.size(); ++j) {
      if (row[j] != 0) {
        outputs += row[j] / row_rms_[j] * map(weights_).row(j).template cast<double>();
      }
    }
    return outputs;
  }

  template <class T>
  void apply(Strided<const T> rows, Strided<T> out) const {
    multiply(out, rows, *get_panels<T>());
  }

  template <class T>
  void apply(SparseRow row, Strided<T> out) const {
    const Panels<T>& panels = *get_panels<T>();
    const Index width = Panels<T>::width();
    RowOf<T> accumulators(width);
    for (Index first = 0; first < out.cols; first += width) {
      const auto panel = map(panels.panel(first / width));
      accumulators.setZero();
      for (std::size_t k = 0; k < row.columns.size(); ++k) {
        accumulators += T(row.values[k]) * panel.row(row.columns[k]);
      }
      std::copy_n(accumulators.data(), std::min(width, out.cols - first), out.data + first);
    }
  }

 private:
  template <class T>
  [[nodiscard]] const Lazy<Panels<T>>& get_panels() const {
    return std::get<Lazy<Panels<T>>>(panels_);
  }

  template <class Visit>
  void parallel_for_each_weight_row(const Visit& visit) const {
    parallel_for_ranges(weights_.rows, 16, estimate_pass_flops(weights_.rows, weights_.cols),
                        [&](Index first, Index count) {
                          for (Index row = first; row < first + count; ++row) {
                            visit(row,
                                  Eigen::Map<const RowOf<Weight>>(weights_.at(row), weights_.cols));
                          }
                        });
  }

  // W with each row divided by its root mean square. Each type is packed on first use, because most
  // models never need double.
  template <class T>
  [[nodiscard]] Panels<T> pack_weights() const {
    Panels<T> panels(weights_.cols, weights_.rows);
    const Index width = Panels<T>::width();
    parallel_for_each_weight_row([&](Index row, Eigen::Map<const RowOf<Weight>> values) {
      const double inverse_rms = row_rms_[row] > 1e-300 ? 1 / row_rms_[row] : 0;
      for (Index first = 0; first < weights_.cols; first += width) {
        const Index count = std::min(width, weights_.cols - first);
        T* destination = panels.panel(first / width).at(row);
        for (Index j = 0; j < count; ++j) {
          destination[j] = T(values.data()[first + j] * inverse_rms);
        }
        std::fill(destination + count, destination + width, T{0});
      }
    });
    return panels;
  }

  Buffer<Weight> owned_;  // empty if the weights are the caller's
  Strided<const Weight> weights_;
  Row row_rms_;  // the root mean square of each row of W
  std::tuple<Lazy<Panels<float>>, Lazy<Panels<double>>> panels_;
};

}  // namespace

template <class T>
std::unique_ptr<const Projection> make_dense_projection(Strided<const T> weights) {
  return std::make_unique<DenseProjection<T>>(weights);
}

std::unique_ptr<const Projection> make_dense_projection(Buffer<double> weights) {
  return std::make_unique<DenseProjection<double>>(std::move(weights));
}

template std::unique_ptr<const Projection> make_dense_projection(Strided<const float>);
template std::unique_ptr<const Projection> make_dense_projection(Strided<const double>);

}  // namespace telm
