// The predictive standard deviation of a regression: the in-distribution error, inflated for rows
// far from the training data. Saturating activations hide that distance, so it is measured on the
// features, by three squared norms of a row:
//   0. its distance from the center, after scaling;
//   1. its roughness: the norm of the differences between adjacent columns of that offset;
//   2. its norm before scaling, if the scaling normalizes rows.
#pragma once

#include "data/dataset.hpp"
#include "data/scaling.hpp"

namespace telm {

inline constexpr Index kRowNormCount = 3;

struct Uncertainty {
  Row error_std;        // of each output, for an in-distribution row
  Row center;           // the mean of the normalized rows
  Row reference_norms;  // the squared norms of a typical row; 0 disables a norm
};

// `sample` represents the source's rows. `error_variances` are in the squared units of y.
Uncertainty make_source_uncertainty(const Dataset& sample, const Scaling& scaling,
                                    const Row& error_variances);

// `sample` represents the target domain's rows.
Uncertainty make_target_uncertainty(const Uncertainty& source, const Scaling& source_scaling,
                                    const Scaling& target_scaling, const FeatureMatrix& sample,
                                    const Row& error_variances);

// `out` is rows x outputs.
void write_prediction_std(Strided<double> out, const FeatureMatrix& features,
                          const Scaling& scaling, const Uncertainty& uncertainty);

}  // namespace telm
