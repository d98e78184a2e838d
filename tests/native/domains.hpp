// Synthetic source and target domains, for the checks of whole fits.
#pragma once

#include "model/predictor.hpp"
#include "problems.hpp"
#include "source/fit.hpp"

namespace telm::checks {

inline constexpr Index kDomainFeatureCount = 17;
inline constexpr Index kDomainClassCount = 4;

// Well-separated classes, with `offset` added to every feature. The labels cycle from
// `first_class` to the last class.
struct Domain {
  std::vector<std::int32_t> classes;
  Matrix features;
  Matrix activations;
  Matrix y;
  std::unique_ptr<HiddenLayerDesign> design;

  Domain(const TestLayer& test_layer, Index row_count, double offset,
         Index class_count = kDomainClassCount, Index first_class = 0) {
    for (Index i = 0; i < row_count; ++i) {
      classes.push_back(std::int32_t(first_class + i % (class_count - first_class)));
    }
    const Matrix noise = make_random_matrix(row_count, kDomainFeatureCount);
    features = generate_matrix(row_count, kDomainFeatureCount, [&](Index i, Index j) {
      return (j % 5 == classes[i] ? 2 : 0) + offset + 0.2 * noise(i, j);
    });
    activations = test_layer.compute_outputs(features);
    y = generate_matrix(row_count, class_count,
                        [&](Index i, Index c) { return c == classes[i] ? 1 : -1; });
    design = std::make_unique<HiddenLayerDesign>(*test_layer.layer, make_labeled_dataset(true));
  }

  // In regression, the outputs are the classes' -1/+1 encoding.
  [[nodiscard]] Dataset make_labeled_dataset(bool is_classification) const {
    if (is_classification) return {make_dense_features(features), {y.cols(), classes.data()}};
    return {make_dense_features(features), {y.cols(), nullptr, y.data()}};
  }

  [[nodiscard]] Dataset make_unlabeled_dataset() const {
    return {make_dense_features(features), {y.cols()}};
  }
};

// A source with a default layer, and a target whose features have a large offset.
struct DriftProblem {
  static constexpr Index kNodeCount = 70;
  static constexpr Index kTargetRowCount = 53;

  TestLayer unused_layer{kDomainFeatureCount, 1};
  Domain source{unused_layer, 61, 0};
  Domain target{unused_layer, kTargetRowCount, 3};
  FitOptions fit_options;
  FittedLayer fitted_layer;
  SourceFit source_fit;

  explicit DriftProblem(bool is_classification)
      : fit_options{.alpha = {},
                    .fit_intercept = true,
                    .form = Form::dual,
                    .use_mixed_precision = false,
                    .needs_uncertainty = !is_classification} {
    auto [layer, fit] = fit_layer_and_source(
        source.make_labeled_dataset(is_classification),
        {draw_orthogonal_parameters(0, kDomainFeatureCount, kNodeCount), {}, true}, fit_options,
        TransferOptions{}, nullptr);
    fitted_layer = std::move(layer);
    source_fit = std::move(fit);
  }
};

inline FitOptions make_fit_options(std::optional<double> alpha, Form form,
                                   bool use_mixed_precision) {
  return {.alpha = alpha,
          .fit_intercept = true,
          .form = form,
          .use_mixed_precision = use_mixed_precision};
}

constexpr double get_score_tolerance(bool use_mixed_precision) {
  return use_mixed_precision ? 1e-4 : 1e-8;
}

// Calls check(form, use_mixed_precision) for every combination.
template <class Check>
void check_each_solver(const Check& check) {
  for (const Form form : {Form::primal, Form::dual}) {
    for (const bool use_mixed_precision : {false, true}) check(form, use_mixed_precision);
  }
}

inline Matrix predict_scores(const std::shared_ptr<const Layer>& layer, const OutputLayer& model,
                             bool use_mixed_precision, const Matrix& features) {
  const Predictor predictor(layer, model, use_mixed_precision);
  Matrix scores(features.rows(), predictor.output_count());
  predictor.score(make_dense_features(features),
                  [&](Index row, const Eigen::Map<const Row>& values) {
                    std::copy_n(values.data(), values.size(), &scores(row, 0));
                  });
  return scores;
}

// At least 90% of the rows have their highest score in the true class.
inline void expect_accurate(const Matrix& scores, const Domain& domain, const char* description) {
  Index correct_count = 0;
  for (Index i = 0; i < scores.rows(); ++i) {
    const double* row = &scores(i, 0);
    correct_count += std::max_element(row, row + scores.cols()) - row == domain.classes[i];
  }
  expect(10 * correct_count >= 9 * scores.rows(), description);
}

}  // namespace telm::checks
