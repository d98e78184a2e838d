#include <bit>
#include <stdexcept>
#include <string>

#include "hidden/defaults.hpp"
#include "hidden/projection.hpp"
#include "kernels/hadamard.hpp"

namespace telm {
namespace {

class HadamardProjection final : public ProjectionOf<HadamardProjection> {
 public:
  HadamardProjection(const Matrix& signs, Row scale, Index node_count)
      : length_(signs.cols()), node_count_(node_count), input_scale_(std::move(scale)) {
    // Three transforms of length n multiply the norm by n^1.5, so the outputs' root mean square is
    // n times the input's norm.
    Matrix scaled_signs = signs;
    for (Index row = 0; row < signs.rows(); row += kHadamardRounds) {
      scaled_signs.row(row) /= double(length_);
    }
    signs_ = {scaled_signs.cast<float>(), scaled_signs};
  }

  [[nodiscard]] Row get_input_scale() const override { return input_scale_; }
  [[nodiscard]] double estimate_flops_per_row(double value_count) const override {
    return 8 * value_count + 2 * get_stage_count() * double(std::get<Matrix>(signs_).size());
  }
  [[nodiscard]] double estimate_error_growth() const override {
    return std::sqrt(kHadamardRounds * get_stage_count());
  }

  [[nodiscard]] Row project_row(const Row& row) const override {
    Row outputs(node_count_);
    apply<double>(row, outputs);
    return outputs;
  }

  template <class T>
  void apply(Strided<const T> rows, Strided<T> out) const {
    // All the inputs are written before any is read, to avoid store-forwarding stalls.
    const Buffer<T> scratch(rows.rows + 1, length_);
    const Strided<T> inputs = scratch.view();
    for (Index i = 0; i < rows.rows; ++i) {
      const Index unwrapped_count = std::min(length_, rows.cols);
      std::fill(std::copy_n(rows.at(i), unwrapped_count, inputs.at(i)), inputs.at(i, length_),
                T{0});
      for (Index first = length_; first < rows.cols; first += length_) {
        const Index count = std::min(length_, rows.cols - first);
        map(inputs).row(i).head(count) += map(rows).row(i).segment(first, count);
      }
    }
    for (Index i = 0; i < rows.rows; ++i) {
      transform_row(inputs.at(i), inputs.at(rows.rows), out.row_range(i, 1));
    }
  }

  template <class T>
  void apply(SparseRow row, Strided<T> out) const {
    const Buffer<T> scratch(2, length_);
    T* input = scratch.view().data;
    std::fill_n(input, length_, T{0});
    for (std::size_t k = 0; k < row.columns.size(); ++k) {
      input[row.columns[k] & (length_ - 1)] += T(row.values[k]);
    }
    transform_row(input, scratch.view().at(1), out);
  }

 private:
  [[nodiscard]] double get_stage_count() const { return std::countr_zero(std::size_t(length_)); }

  // `overflow_block` receives the last block if it extends past the end of `out`.
  template <class T>
  void transform_row(const T* input, T* overflow_block, Strided<T> out) const {
    const T* signs = std::get<MatrixOf<T>>(signs_).data();
    for (Index first = 0; first < out.cols; first += length_) {
      const bool is_whole_block = first + length_ <= out.cols;
      T* block = is_whole_block ? out.data + first : overflow_block;
      apply_signed_hadamard(block, input, signs + kHadamardRounds * first, length_,
                            kHadamardRounds);
      if (!is_whole_block) std::copy_n(block, out.cols - first, out.data + first);
    }
  }

  Index length_;
  Index node_count_;
  Row input_scale_;
  std::tuple<MatrixOf<float>, Matrix> signs_;
};

}  // namespace

std::unique_ptr<const Projection> make_hadamard_projection(const Matrix& signs, Row input_signs,
                                                           double gain, Index node_count) {
  const Index length = signs.cols();
  if (length < kMinHadamardSize || !std::has_single_bit(std::size_t(length)) ||
      signs.rows() != kHadamardRounds * ceil_div(node_count, length)) {
    throw std::invalid_argument(
        "signs must have shape (3 * ceil(node_count / n), n) for a power of two n >= " +
        std::to_string(kMinHadamardSize) + ", got (" + std::to_string(signs.rows()) + ", " +
        std::to_string(length) + ") with node_count = " + std::to_string(node_count));
  }
  input_signs *= gain;
  auto projection = std::make_unique<HadamardProjection>(signs, input_signs, node_count);
  if (input_signs.size() > kMaxExplicitWeightFeatures) return projection;
  Buffer<double> weights(input_signs.size(), node_count);
  projection->apply<double>(Matrix(input_signs.asDiagonal()), weights.view());
  return make_dense_projection(std::move(weights));
}

}  // namespace telm
