// Statistics with one value for each row x of a feature matrix. z is x after the scaling.
#pragma once

#include "data/scaling.hpp"

namespace telm {

// x . direction
Column compute_row_projections(const FeatureMatrix& features, const Row& direction);

// |z|^2
Column compute_scaled_squared_norms(const FeatureMatrix& features, const Scaling& scaling);

// sum_j (z_{j+1} - z_j)^2
Column compute_scaled_roughness(const FeatureMatrix& features, const Scaling& scaling);

}  // namespace telm
