// The line search for the alpha that minimizes the leave-one-out error.
#pragma once

#include <map>
#include <optional>

#include "hidden/layer.hpp"
#include "model/output_layer.hpp"
#include "selection/defaults.hpp"
#include "selection/leave_one_out.hpp"
#include "selection/subsample.hpp"

namespace telm {

struct AlphaSearchResult {
  double alpha = 0;
  // Each output's leave-one-out error as a fraction of its variance. Empty if not evaluated.
  Row loo_errors{};
  double linear_ratio = 0;      // the linear nodes' total variance over the nonlinear nodes'
  double weight_scale = 1;      // the sample weight of a typical row
  double temperature = 0;       // 0 unless it was fitted to leave-one-out class scores
  double loo_accuracy = 0;      // likewise
  double duplicate_radius = 0;  // see compute_hidden_duplicate_radius
};

enum class Criterion : std::uint8_t {
  // For a source. It favors larger alphas, whose smoother models are more robust to drift.
  error_after_drift,
  // For rows that include the target domain's.
  squared_error,
};

struct AlphaSearchOptions {
  bool is_classification;
  Criterion criterion = Criterion::error_after_drift;
  std::optional<double> fixed_alpha{};  // evaluated in double instead of a search
  // If set, only this many leading rows count in the error. All the rows are in the fit.
  std::optional<Index> scored_row_count{};
  // These two describe the full data, of which the search's rows are a Subsample.
  double weight_scale = 1;
  std::optional<Index> total_output_count{};
};

constexpr bool is_in_search_range(double log10_alpha) {
  return log10_alpha >= kMinLog10Alpha && log10_alpha <= kMaxLog10Alpha;
}

class AlphaSearch {
 public:
  struct Request {
    AlphaSearch* search;
    SearchPoint point;

    bool operator==(const Request&) const = default;
  };

  // Starts at the best initial value, and takes fixed steps in log10_alpha to a local minimum.
  struct LineSearch {
    AlphaSearch* search;
    double linear_ratio;
    std::vector<double> initial_log10_alphas;
    double step;
  };

  struct Minimum {
    SearchPoint grid_point;
    double log10_alpha;  // the vertex of the parabola through grid_point and its two neighbors
  };

  struct Evaluation {
    Matrix residuals;
    Row relative_errors;
    double cost;
  };

  AlphaSearch(LeaveOneOut loo, const AlphaSearchOptions& options);
  // Overwrites the features of `design`, which must outlive this object.
  AlphaSearch(StoredDesign& design, Index linear_node_count, bool fit_intercept,
              const AlphaSearchOptions& options);

  // One evaluation is too small to parallelize well, so these run several concurrently.
  static void evaluate_batch(std::vector<Request> requests);
  static std::vector<Minimum> run_line_searches(std::span<const LineSearch> line_searches);

  [[nodiscard]] LineSearch make_coarse_line_search(double linear_ratio);

  // ln(error) plus the criterion's penalty on a small alpha. Evaluations are cached.
  double compute_cost(SearchPoint point);
  const Evaluation& get_evaluation(SearchPoint point);

  // Searches with a step of 1 from `initial_log10_alpha`, which defaults to the result of a coarse
  // line search. With a fixed alpha, returns that alpha's point.
  Minimum find_minimum(double linear_ratio, std::optional<double> initial_log10_alpha = {});

  // In the units of the full data's sample weights and activations.
  [[nodiscard]] double compute_alpha(SearchPoint point) const;

  // The alpha is that of minimum.log10_alpha, and the errors those of minimum.grid_point.
  AlphaSearchResult make_result(Minimum minimum);

  // The subsample may lack some classes, so every class of the full data gets the mean of
  // `fractions`, weighted by the variances of y.
  [[nodiscard]] Row pool_over_classes(const Row& fractions) const;

  [[nodiscard]] const LeaveOneOut& loo() const { return loo_; }
  [[nodiscard]] const Row& total_sum_of_squares() const { return total_sum_of_squares_; }

 private:
  [[nodiscard]] bool uses_brier_score() const;
  [[nodiscard]] double compute_min_brier_score(const Matrix& residuals) const;
  [[nodiscard]] Evaluation evaluate(SearchPoint point) const;
  // Replays a line search over the cached evaluations. If it needs more, it appends them to
  // `requests`, and the return value is meaningless.
  Minimum advance_line_search(const LineSearch& line_search, std::vector<Request>& requests);
  Minimum apply_separability_offset(Minimum minimum);

  LeaveOneOut loo_;
  AlphaSearchOptions options_;
  Matrix y_;  // of the scored rows
  Column sample_weight_;
  Row total_sum_of_squares_;  // each output's variance times the scored rows' total weight
  std::map<SearchPoint, Evaluation> evaluations_;
};

// The options that a subsample determines, with defaults for the others.
AlphaSearchOptions make_alpha_search_options(const Subsample& sample);

// Selects alpha for a fit on `layer`, or only measures the error if options.alpha is set.
AlphaSearchResult evaluate_alpha_loo(const Layer& layer, const SearchSubsample& subsample,
                                     const FitOptions& options,
                                     Criterion criterion = Criterion::error_after_drift);

}  // namespace telm
