// The linear part of a hidden layer: x -> x W, with W of shape feature_count x node_count.
#pragma once

#include <memory>

#include "data/feature_matrix.hpp"

namespace telm {

// The caller first multiplies x by get_input_scale(), elementwise. The norm of that row is then the
// root mean square of its outputs, which keeps weights of any magnitude within float's range.
class Projection {
 public:
  Projection() = default;
  virtual ~Projection() = default;
  Projection(const Projection&) = delete;
  Projection& operator=(const Projection&) = delete;

  [[nodiscard]] virtual Row get_input_scale() const = 0;
  // For a row with `value_count` stored values.
  [[nodiscard]] virtual double estimate_flops_per_row(double value_count) const = 0;
  // An output's rounding error, divided by the unit roundoff and by the outputs' root mean square.
  [[nodiscard]] virtual double estimate_error_growth() const = 0;
  // Call outside parallel loops, before projecting rows of that type.
  virtual void prepare(bool /*use_double*/) const {}

  // The outputs for one row, in double. Does not require prepare().
  [[nodiscard]] virtual Row project_row(const Row& row) const = 0;

  // `out` must be rows of a Buffer.
  virtual void project(Strided<const float> rows, Strided<float> out) const = 0;
  virtual void project(Strided<const double> rows, Strided<double> out) const = 0;
  virtual void project(SparseRow row, Strided<float> out) const = 0;
  virtual void project(SparseRow row, Strided<double> out) const = 0;
};

// Lets a projection implement each pair of overloads as one template, `apply`.
template <class Derived>
class ProjectionOf : public Projection {
 public:
  void project(Strided<const float> rows, Strided<float> out) const final {
    self().apply(rows, out);
  }
  void project(Strided<const double> rows, Strided<double> out) const final {
    self().apply(rows, out);
  }
  void project(SparseRow row, Strided<float> out) const final { self().apply(row, out); }
  void project(SparseRow row, Strided<double> out) const final { self().apply(row, out); }

 private:
  friend Derived;
  ProjectionOf() = default;
  [[nodiscard]] const Derived& self() const { return static_cast<const Derived&>(*this); }
};

// `weights` is W, and must outlive the projection. Throws std::invalid_argument if it is not
// finite.
template <class T>
std::unique_ptr<const Projection> make_dense_projection(Strided<const T> weights);
std::unique_ptr<const Projection> make_dense_projection(Buffer<double> weights);

constexpr Index kHadamardRounds = 3;

// Blocks of three rounds of random signs and a Walsh-Hadamard transform (Yu et al. 2016).
// `signs` has three rows per block, each of the transform's length n. Feature j is multiplied by
// input_signs[j] and added to entry j mod n. Every entry of W has variance gain^2.
std::unique_ptr<const Projection> make_hadamard_projection(const Matrix& signs, Row input_signs,
                                                           double gain, Index node_count);

}  // namespace telm
