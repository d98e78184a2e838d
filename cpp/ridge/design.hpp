// The rows of a weighted least-squares problem, computed on demand. Every method in the library
// is a Design passed to solve_ridge.
#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "linalg/dense.hpp"
#include "linalg/row_indices.hpp"

namespace telm {

// Each row's data other than its features.
struct RowMetadata {
  Matrix y;
  Column sample_weight;
  Column rounding_error;  // the root mean square error of the row's features when computed in float

  RowMetadata() = default;
  RowMetadata(Index row_count, Index output_count)
      : y(row_count, output_count), sample_weight(row_count), rounding_error(row_count) {}
  void assign_rows(Index first, const RowMetadata& source);
};

// An offset that is subtracted from every row.
struct Shift {
  Row features;
  Row y;
};

class RidgeBackend;

class Design {
 public:
  struct Shape {
    Index row_count;
    Index feature_count;
    Index output_count;
    double flops_per_row;
  };

  explicit Design(Shape shape) : shape_(shape) {}
  virtual ~Design() = default;
  Design(const Design&) = delete;
  Design& operator=(const Design&) = delete;

  [[nodiscard]] const Shape& shape() const { return shape_; }

  // Makes solve_ridge pass over this design's rows with `backend`, which must outlive it. Null
  // selects the CPU. A design that wraps this one does not inherit it.
  void set_backend(const RidgeBackend* backend) { backend_ = backend; }
  [[nodiscard]] const RidgeBackend* backend() const { return backend_; }

  // Called outside parallel loops, before rows of that type are read.
  virtual void prepare(bool /*use_double*/) const {}

  // Writes the features of a few rows, given in ascending order, into rows of a Buffer.
  // Thread-safe.
  virtual RowMetadata read(RowIndices indices, Strided<float> features) const = 0;
  virtual RowMetadata read(RowIndices indices, Strided<double> features) const = 0;

 private:
  Shape shape_;
  const RidgeBackend* backend_ = nullptr;
};

// Lets a design implement both reads as one template, `read_as`.
template <class Derived>
class DesignOf : public Design {
 public:
  RowMetadata read(RowIndices indices, Strided<float> features) const final {
    return static_cast<const Derived&>(*this).read_as(indices, features);
  }
  RowMetadata read(RowIndices indices, Strided<double> features) const final {
    return static_cast<const Derived&>(*this).read_as(indices, features);
  }

 private:
  friend Derived;
  explicit DesignOf(Shape shape) : Design(shape) {}
};

// How many rows one task computes: enough to reuse the layer's weights, and few enough to stay in
// cache and to give every thread a task.
Index get_rows_per_task(Index row_count, double flops_per_row);

// Reads rows in parallel. postprocess(first, features, metadata) runs on each chunk while it is in
// cache.
template <class T, class Postprocess>
RowMetadata read_rows(const Design& design, RowIndices indices, Strided<T> features,
                      const Postprocess& postprocess) {
  const auto row_count = Index(indices.size());
  const double flops_per_row = design.shape().flops_per_row * sizeof(T) / 4;
  design.prepare(std::is_same_v<T, double>);
  RowMetadata metadata(row_count, design.shape().output_count);
  parallel_for_ranges(row_count, get_rows_per_task(row_count, flops_per_row),
                      double(row_count) * flops_per_row, [&](Index first, Index size) {
                        const Strided<T> chunk = features.row_range(first, size);
                        const RowMetadata chunk_metadata =
                            design.read(indices.subspan(first, size), chunk);
                        postprocess(first, chunk, chunk_metadata);
                        metadata.assign_rows(first, chunk_metadata);
                      });
  return metadata;
}

// Rows held in memory, in double.
class StoredDesign final : public DesignOf<StoredDesign> {
 public:
  StoredDesign(const Design& design, RowIndices indices);
  explicit StoredDesign(const Design& design)
      : StoredDesign(design, make_index_range(0, design.shape().row_count)) {}
  StoredDesign(Buffer<double> features, RowMetadata metadata);

  [[nodiscard]] Strided<double> features() const { return features_.view(); }
  [[nodiscard]] const RowMetadata& metadata() const { return metadata_; }
  void set_sample_weight(const double* sample_weight) {
    std::copy_n(sample_weight, shape().row_count, metadata_.sample_weight.data());
  }
  [[nodiscard]] Shift compute_means() const;  // weighted

  template <class T>
  RowMetadata read_as(RowIndices indices, Strided<T> out) const {
    RowMetadata metadata(out.rows, shape().output_count);
    for (Index i = 0; i < out.rows; ++i) {
      map(out).row(i) = map(features()).row(indices[i]).template cast<T>();
      metadata.y.row(i) = metadata_.y.row(indices[i]);
      metadata.sample_weight[i] = metadata_.sample_weight[indices[i]];
    }
    metadata.rounding_error.setZero();  // the solver accounts for the conversion to float
    return metadata;
  }

 private:
  Buffer<double> features_;
  RowMetadata metadata_;
};

// The rows of one design followed by those of another.
class StackedDesign final : public DesignOf<StackedDesign> {
 public:
  StackedDesign(const Design& top, const Design& bottom);
  void prepare(bool use_double) const override;

  template <class T>
  RowMetadata read_as(RowIndices indices, Strided<T> out) const {
    const Index top_row_count = top_.shape().row_count;
    const Index split =
        std::lower_bound(indices.begin(), indices.end(), top_row_count) - indices.begin();
    std::vector<Index> bottom_indices(indices.begin() + split, indices.end());
    for (Index& index : bottom_indices) index -= top_row_count;
    RowMetadata metadata(out.rows, shape().output_count);
    if (split > 0) {
      metadata.assign_rows(0, top_.read(indices.first(split), out.row_range(0, split)));
    }
    if (!bottom_indices.empty()) {
      metadata.assign_rows(split,
                           bottom_.read(bottom_indices, out.row_range(split, out.rows - split)));
    }
    return metadata;
  }

 private:
  const Design& top_;
  const Design& bottom_;
};

}  // namespace telm
