// The temperature T in softmax(scores / T), for least-squares scores of classes coded -1 and +1.
// `loo_scores` and `y` are rows x classes.
#pragma once

#include "ridge/ridge.hpp"

namespace telm {

double get_typical_temperature(Index class_count);

// From the residuals of a fit without leave-one-out scores, relative to the variance of y in
// `y_moments`.
double estimate_temperature(const RidgeFit& fit, const Moments& y_moments);

// Minimizes the cross-entropy against smoothed labels, within a range around the typical T.
double fit_temperature(const Matrix& loo_scores, const Matrix& y, const Column& sample_weight);

// The T at which the rows' mean highest probability equals `accuracy`. It needs no labels.
double match_temperature(const Matrix& scores, double accuracy);

// The prior mean of ln(T) for a target domain.
double get_prior_log_temperature(Index class_count, double labeled_class_fraction);

// exp of the posterior mean of ln(T), for a target domain, whose rows may be too few to fit T.
double fit_target_temperature(const Matrix& loo_scores, const Matrix& y,
                              const Column& sample_weight, double prior_mean);

}  // namespace telm
