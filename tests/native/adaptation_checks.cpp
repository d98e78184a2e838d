// The default adaptation and active learning, which have no closed form to compare with.
#include "active_learning/variance_reduction.hpp"
#include "adaptation/adapt.hpp"
#include "adaptation/unsupervised.hpp"
#include "domains.hpp"

namespace telm::checks {
namespace {

AdaptOptions make_default_adapt_options(Form form, bool use_mixed_precision) {
  return {.transfer = {},
          .form = form,
          .use_mixed_precision = use_mixed_precision,
          .allow_rescaling = true};
}

void check_default_classifier(Form form, bool use_mixed_precision) {
  set_current_case("default adaptation", {Index(form), use_mixed_precision});
  const TestLayer test_layer(kDomainFeatureCount, 49);
  const Domain source(test_layer, 127, 0);
  const SourceStatistics statistics =
      *fit_source(*source.design, make_fit_options({}, form, use_mixed_precision),
                  TransferOptions{})
           .statistics;
  for (const bool has_unlabeled : {false, true}) {
    const auto expect_adapted = [&](const Domain& target, const char* description) {
      const Domain pool(test_layer, 193, 0.1, target.y.cols());
      const Domain test_set(test_layer, 47, 0.1, target.y.cols());
      const AdaptResult result =
          adapt(statistics, *test_layer.layer, target.design->data(),
                has_unlabeled ? std::optional(pool.make_unlabeled_dataset()) : std::nullopt,
                make_default_adapt_options(form, use_mixed_precision));
      expect_accurate(predict_scores(result.layer ? result.layer : test_layer.layer,
                                     result.output_layer, use_mixed_precision, test_set.features),
                      test_set, description);
    };
    expect_adapted({test_layer, 1, 0.1}, "one target row");
    expect_adapted({test_layer, 15, 0.1}, "every class");
    expect_adapted({test_layer, 15, 0.1, kDomainClassCount, 1}, "a missing class");
    expect_adapted({test_layer, 17, 0.1, kDomainClassCount + 1}, "a new class");
    expect_adapted({test_layer, 300, 0.1}, "more than kMaxLikelihoodRows rows");
  }
}

void check_adapted_solver_summary() {
  set_current_case("solver summary of an adaptation", {});
  const TestLayer test_layer(kDomainFeatureCount, 49);
  const Domain source(test_layer, 127, 0);
  const Domain target(test_layer, 60, 0.1);
  const SourceStatistics statistics =
      *fit_source(*source.design, make_fit_options(0.5, Form::primal, false), TransferOptions{})
           .statistics;
  const PartialTransferParameters fixed{.alpha = 1, .source_weight = 0.2, .alignment_weight = 1};
  for (const PartialTransferParameters& parameters : {PartialTransferParameters{}, fixed}) {
    for (const bool use_mixed_precision : {false, true}) {
      AdaptOptions options = make_default_adapt_options(Form::primal, use_mixed_precision);
      options.transfer.parameters = parameters;
      const Termination termination =
          adapt(statistics, *test_layer.layer, target.design->data(), {}, options)
              .output_layer.solver_summary.termination;
      expect((termination != Termination::not_requested) == use_mixed_precision,
             "the summary is that of the target's solve");
    }
  }
}

void check_drift_correction(bool is_classification) {
  set_current_case("drift correction", {is_classification});
  const DriftProblem problem(is_classification);
  const SourceStatistics& statistics = *problem.source_fit.statistics;
  const Layer& layer = *problem.fitted_layer.layer;
  const AdaptOptions options = make_default_adapt_options(Form::dual, false);
  const Dataset unlabeled = problem.target.make_unlabeled_dataset();
  const Dataset labeled = problem.target.make_labeled_dataset(is_classification).subsample(9);
  for (const AdaptResult& result :
       {adapt_unsupervised(statistics, layer, unlabeled, is_classification, options).value(),
        adapt(statistics, layer, labeled, unlabeled, options)}) {
    expect(result.layer != nullptr, "the layer is corrected");
    expect_accurate(
        predict_scores(result.layer, result.output_layer, false, problem.target.features),
        problem.target, "the corrected model");
    if (is_classification) continue;
    Matrix prediction_std(DriftProblem::kTargetRowCount, kDomainClassCount);
    write_prediction_std(prediction_std, unlabeled.features, result.layer->scaling(),
                         *result.output_layer.uncertainty);
    expect(prediction_std.minCoeff() > 0 && prediction_std.maxCoeff() < 2,
           "the predictive standard deviation is in (0, 2)");
  }
}

void check_suggest(bool is_classification) {
  set_current_case("suggest", {is_classification});
  const DriftProblem problem(is_classification);
  const std::array<bool, DriftProblem::kTargetRowCount> is_labeled{true};
  const Index unlabeled_count = DriftProblem::kTargetRowCount - 1;
  std::vector<Index> indices = suggest(*problem.source_fit.statistics, *problem.fitted_layer.layer,
                                       problem.target.make_unlabeled_dataset(),
                                       {.is_labeled = is_labeled,
                                        .count = unlabeled_count,
                                        .is_classification = is_classification,
                                        .allow_rescaling = true,
                                        .current = nullptr});
  std::ranges::sort(indices);
  expect(indices == make_index_range(1, unlabeled_count), "each unlabeled row is returned once");
}

}  // namespace

void check_adaptation() {
  for (const bool is_classification : {false, true}) {
    check_drift_correction(is_classification);
    check_suggest(is_classification);
  }
  check_each_solver(check_default_classifier);
  check_adapted_solver_summary();
}

}  // namespace telm::checks
