// The leave-one-out residuals of ridge regression, in closed form.
//
// Let S be the hat matrix, which maps y to the fitted values. The leave-one-out residual of row i
// is ((I - S) y)_i / (I - S)_ii, so one Cholesky factorization gives those of all the rows.
// With groups, the rows g of each group are held out together: ((I - S)_gg)^-1 ((I - S) y)_g.
//
// The nodes form two blocks, nonlinear and linear. With K_n and K_l their kernel matrices, each
// scaled to a total variance of 1, a SearchPoint has the kernel and the regularization
//   K = (K_n + linear_ratio K_l) / (1 + linear_ratio),   alpha = 10^log10_alpha.
#pragma once

#include "kernels/panel_cholesky.hpp"
#include "ridge/design.hpp"

namespace telm {

struct SearchPoint {
  double linear_ratio;
  double log10_alpha;

  auto operator<=>(const SearchPoint&) const = default;
};

class LeaveOneOut {
 public:
  struct Options {
    Index linear_node_count;  // the last features of the design
    bool fit_intercept;
    bool allow_float;  // at points where alpha is far above float's rounding error
    // Each group's first row, and then the row count. Empty: each row is held out by itself.
    RowIndices group_starts{};
  };

  // Overwrites the features of `design`, which must outlive this object.
  LeaveOneOut(StoredDesign& design, Options options);
  // From the two blocks' kernel matrices, rows x rows. The fit has an intercept and allows float.
  LeaveOneOut(const RowMetadata& metadata, const Matrix& nonlinear_kernel,
              const Matrix& linear_kernel);

  // The total variance of each block before scaling, or 1 if the block is constant.
  [[nodiscard]] double nonlinear_variance() const { return variances_[kNonlinear]; }
  [[nodiscard]] double linear_variance() const { return variances_[kLinear]; }
  // The ratio of the design's own blocks, or 0 if it has no linear nodes.
  [[nodiscard]] double get_linear_ratio() const {
    return linear_node_count_ > 0 ? linear_variance() / nonlinear_variance() : 0;
  }
  [[nodiscard]] const Matrix& y() const { return y_; }
  [[nodiscard]] const Column& sample_weight() const { return sample_weight_; }  // with mean 1
  [[nodiscard]] bool allows_float() const { return allow_float_; }

  // Computes the Gram matrices in the precision that `point` needs. Call it before
  // compute_residuals, outside parallel loops.
  void prepare(SearchPoint point);

  // rows x outputs. Not finite if the system is not positive definite.
  [[nodiscard]] Matrix compute_residuals(SearchPoint point) const;
  [[nodiscard]] double estimate_residual_flops() const;

 private:
  // Indices into the arrays of blocks.
  static constexpr std::size_t kNonlinear = 0;
  static constexpr std::size_t kLinear = 1;

  LeaveOneOut(const RowMetadata& metadata, bool fit_intercept, bool allow_float);
  [[nodiscard]] bool is_dual() const { return primal_features_.size() == 0; }
  [[nodiscard]] bool uses_float(SearchPoint point) const;
  // The factor that scales a block's Gram matrix to a total variance of 1.
  [[nodiscard]] double get_gram_scale(std::size_t block) const;
  template <class T>
  [[nodiscard]] PanelCholesky<T> factorize(SearchPoint point) const;
  template <class T>
  [[nodiscard]] Matrix compute_residuals_as(SearchPoint point) const;
  [[nodiscard]] Matrix compute_group_residuals(SearchPoint point) const;

  bool fit_intercept_;
  bool allow_float_;
  Index linear_node_count_ = 0;
  std::vector<Index> group_starts_;
  Matrix y_;
  Column sample_weight_;
  Row sqrt_weights_;
  Matrix weighted_y_;  // outputs x rows: y, centered if there is an intercept, times sqrt_weights_
  std::array<double, 2> variances_{1, 1};
  // Upper triangles. Dual form: H H^T of each block. Primal form: the first is H^T H of both.
  std::array<Buffer<double>, 2> grams_;

  // Dual form: the features of each block, until its Gram matrix has been computed in double.
  std::array<Strided<const double>, 2> pending_blocks_;

  // Primal form.
  Matrix primal_features_;  // H, with each block scaled to a total variance of 1
  Matrix primal_rhs_;       // weighted_y_ H
};

}  // namespace telm
