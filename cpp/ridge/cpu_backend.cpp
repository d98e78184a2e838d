#include "ridge/cpu_backend.hpp"

#include <variant>

#include "ridge/cost_model.hpp"
#include "ridge/gram_factor.hpp"
#include "ridge/row_blocks.hpp"

namespace telm {
namespace {

// T is the type of the Gram matrix and its factor, and of the rows until switch_to_double_rows.
template <class T>
class CpuNormalEquations final : public NormalEquations {
 public:
  CpuNormalEquations(const Design& design, const SampleStatistics& sample,
                     const NormalEquationsOptions& options)
      : design_(design),
        shift_(sample.shift),
        options_(options),
        gram_(get_system_size(design.shape(), options.form),
              get_system_size(design.shape(), options.form)),
        // A direct primal solve makes only one pass.
        rows_(std::in_place_type<RowBlocks<T>>, design, shift_, options.form,
              kIsFloat || options.form == Form::dual) {
    if constexpr (kIsFloat) {
      preconditioner_.arithmetic =
          choose_gram_arithmetic(design.shape(), options.form, sample, options.alpha);
    }
  }

  SufficientStatistics accumulate() override {
    auto& rows = std::get<RowBlocks<T>>(rows_);
    SufficientStatistics statistics =
        rows.accumulate(gram_.view(), options_.cross_moment, preconditioner_.arithmetic);
    if constexpr (kIsFloat) estimate_float_errors(rows.errors(), statistics.gram_trace);
    return statistics;
  }

  bool factorize(const Centering& centering, double alpha) override {
    return factorize_gram(gram_.view(), centering, alpha, preconditioner_.arithmetic);
  }

  [[nodiscard]] Matrix solve(const Matrix& rhs) const override {
    return solve_with_factor<T>(gram_.view(), rhs);
  }

  Matrix multiply(Product product, const Matrix& vectors) override {
    return std::visit(
        [&](auto& rows) {
          if (product == Product::gram) return rows.multiply_by_gram(vectors);
          return product == Product::rows ? rows.multiply_by_rows(vectors)
                                          : rows.multiply_by_transpose(vectors);
        },
        rows_);
  }

  [[nodiscard]] PreconditionerInfo get_preconditioner_info() const override {
    return preconditioner_;
  }

  [[nodiscard]] double get_rounding_error() const override { return rounding_error_; }

  SufficientStatistics switch_to_double_rows() override {
    rounding_error_ = 0;
    // emplace frees the float rows before it allocates the double ones.
    return rows_.emplace<RowBlocks<double>>(design_, shift_, options_.form, true)
        .accumulate({}, options_.cross_moment);
  }

 private:
  static constexpr bool kIsFloat = std::is_same_v<T, float>;

  void estimate_float_errors(const AccumulatedErrors& errors, double gram_trace) {
    const auto size = double(gram_.view().rows);
    const double depth = get_gram_depth(design_.shape(), options_.form);
    const double mean_diagonal = gram_trace / size;
    // Independent errors E in H add about |E|_F^2 / size to each diagonal entry of G.
    const double feature_error_sq = errors.feature_sq * double(design_.shape().feature_count);
    preconditioner_.error_norm = (errors.quantization_sq + feature_error_sq) / size +
                                 kFloatFactorError * mean_diagonal * std::sqrt(size);
    rounding_error_ = std::sqrt(
        (feature_error_sq + kFloatProductError * kFloatProductError * gram_trace) / (size * depth));
  }

  const Design& design_;
  const Shift& shift_;
  NormalEquationsOptions options_;
  Buffer<T> gram_;  // the upper triangle of G, and after factorize that of the factor
  std::variant<RowBlocks<float>, RowBlocks<double>> rows_;
  PreconditionerInfo preconditioner_;
  double rounding_error_ = 0;
};

class CpuBackend final : public RidgeBackend {
 public:
  [[nodiscard]] SampleStatistics compute_sample_statistics(
      const Design& design, const SampleOptions& options) const override {
    return telm::compute_sample_statistics(design, options);
  }

  [[nodiscard]] std::unique_ptr<NormalEquations> make_normal_equations(
      const Design& design, const SampleStatistics& sample,
      const NormalEquationsOptions& options) const override {
    if (options.precision == RowPrecision::float32) {
      return std::make_unique<CpuNormalEquations<float>>(design, sample, options);
    }
    return std::make_unique<CpuNormalEquations<double>>(design, sample, options);
  }
};

}  // namespace

const RidgeBackend& get_cpu_backend() {
  static const CpuBackend backend;
  return backend;
}

}  // namespace telm
