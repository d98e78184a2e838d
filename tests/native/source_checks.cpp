// The source's fit, and the baselines that share its options.
#include "baselines/daelm.hpp"
#include "baselines/ss_elm.hpp"
#include "domains.hpp"
#include "ridge/packed_statistics.hpp"

namespace telm::checks {
namespace {

void check_fixed_alpha_fit(Index node_count, Form form, bool use_mixed_precision) {
  set_current_case("source fit", {node_count, Index(form), use_mixed_precision});
  const double tolerance = get_score_tolerance(use_mixed_precision);
  const TestLayer test_layer(kDomainFeatureCount, node_count);
  const Domain source(test_layer, 129, 0);
  const Domain test_set(test_layer, 49, 0.3);
  const FitOptions options = make_fit_options(0.5, form, use_mixed_precision);
  const SourceFit fit = fit_source(*source.design, options, TransferOptions{Alignment::paper, {}});
  const Matrix expected =
      compute_scores(fit_reference_ridge(source.activations, source.y, Column::Ones(129),
                                         fit.alpha * make_identity(node_count),
                                         Matrix::Zero(kDomainClassCount, node_count), 0),
                     test_set.activations);
  expect_close(compute_scores(fit.output_layer, test_set.activations), expected, tolerance,
               "the source model");
  expect_close(
      predict_scores(test_layer.layer, fit.output_layer, use_mixed_precision, test_set.features),
      expected, tolerance, "the predictor");
  const OutputLayer ss_elm = fit_ss_elm(*source.design, *test_set.design, 0, options).output_layer;
  expect_close(compute_scores(ss_elm, test_set.activations), expected, tolerance,
               "SS-ELM with a graph weight of 0");
}

// These have no closed form to compare with, so they must classify separable data.
void check_selected_alpha_fits(Form form, bool use_mixed_precision) {
  set_current_case("fits with a search", {Index(form), use_mixed_precision});
  const TestLayer test_layer(kDomainFeatureCount, 49);
  const Domain source(test_layer, 127, 0);
  const Domain small_domain(test_layer, 15, 0);
  const FitOptions options = make_fit_options({}, form, use_mixed_precision);
  const OutputLayer ss_elm =
      fit_ss_elm(*small_domain.design, *source.design, 0.1, options).output_layer;
  expect_accurate(compute_scores(ss_elm, source.activations), source, "SS-ELM");
  const OutputLayer daelm =
      fit_daelm(*small_domain.design, *source.design, {}, options).output_layer;
  expect_accurate(compute_scores(daelm, source.activations), source, "DAELM");

  const auto [fitted_layer, fit] = fit_layer_and_source(
      source.design->data(), {draw_orthogonal_parameters(0, kDomainFeatureCount, 80), {}, true},
      options, {}, nullptr);
  Matrix activations(source.features.rows(), 80);
  fitted_layer.layer->transform<double>(make_dense_features(source.features), activations);
  expect_accurate(compute_scores(fit.output_layer, activations), source,
                  "the fit with a layer search");
}

void check_streamed_fit(bool is_classification) {
  set_current_case("streamed fit", {is_classification});
  const DriftProblem problem(is_classification);
  const auto& layer = problem.fitted_layer.layer;
  const HiddenLayerDesign design(*layer, problem.source.make_labeled_dataset(is_classification));
  const Shift shift = compute_stream_shift(design);
  std::vector<double> statistics(get_packed_size(DriftProblem::kNodeCount, kDomainClassCount));
  write_packed_statistics(statistics, design, shift);
  const SourceFit fit =
      fit_source_from_statistics(statistics, shift, design, problem.fit_options, {});
  expect_accurate(predict_scores(layer, fit.output_layer, false, problem.source.features),
                  problem.source, "the fit from sufficient statistics");
}

}  // namespace

void check_source() {
  for (const bool is_classification : {false, true}) check_streamed_fit(is_classification);
  check_each_solver([](Form form, bool use_mixed_precision) {
    for (const Index node_count : {1, 2, 17, 65}) {
      check_fixed_alpha_fit(node_count, form, use_mixed_precision);
    }
    check_selected_alpha_fits(form, use_mixed_precision);
  });
}

}  // namespace telm::checks
