// The regularization terms of TELM-OWA's objective,
//   |H_T beta - Y_T|^2 + lambda |H_S A beta - Y_S|^2 + gamma |(I - A) beta|^2 + alpha |beta|^2,
// where A is the L x L alignment matrix of the source's output weights.
//
// A is never formed. The orthonormal rows of U span the source's output weights, and A is zero on
// their orthogonal complement, where beta has only the ridge penalty alpha + gamma. On the
// coordinates t = U beta, the last three terms are a Gaussian prior with a small precision matrix
// P.
#pragma once

#include "source/statistics.hpp"

namespace telm {

struct TransferParameters {
  double alpha;
  double source_weight;     // lambda
  double alignment_weight;  // gamma

  [[nodiscard]] double l2_penalty() const { return alpha + alignment_weight; }
};

// Adds (t - mean) P (t - mean)^T to each output's objective.
struct BasisPrior {
  Matrix precision_factor;  // the Cholesky factor of P, rank x rank
  Matrix mean;              // outputs x rank

  // Multiplies each row by P^-1/2, the inverse of the factor.
  void whiten_rows(Matrix& coordinates) const;
};

// The parts of the prior that do not depend on the parameters.
class BasisPriorTerms {
 public:
  BasisPriorTerms(const SourceStatistics& source, Alignment alignment);
  [[nodiscard]] BasisPrior make_prior(const TransferParameters& parameters) const;
  // |A|_2^2. The source's term is proportional to it, so it divides a selected source_weight.
  [[nodiscard]] double squared_alignment_norm() const { return squared_alignment_norm_; }

 private:
  // All in the basis, with F = H_S U^T.
  Matrix alignment_residual_gram_;  // (I - A)^2
  Matrix source_gram_;              // A F^T F A
  Matrix source_cross_moment_;      // Y_S^T F A
  double squared_alignment_norm_ = 1;
};

// What the target's H and Y are centered on: the source's means, or zero without an intercept.
Shift get_source_center(const SourceStatistics& source);

// Raises alpha if alpha + gamma is below the rounding error of a fit of `row_count` rows.
TransferParameters clamp_transfer_alpha(TransferParameters parameters,
                                        const SourceStatistics& source, Index row_count);

}  // namespace telm
