// The k-nearest-neighbor graph under the cosine similarity of centered activations.
//
// Cosines are always computed in float from activations computed in double. Neighbor selection is
// discontinuous, and this makes it independent of the fit's precision.
#pragma once

#include "ridge/design.hpp"

namespace telm {

// The activations in double, and their directions and pairwise cosines in float.
constexpr double estimate_graph_bytes(Index row_count, Index node_count) {
  return double(row_count) *
         (sizeof(double) * double(node_count) + sizeof(float) * double(node_count + row_count));
}

// (row - center) * scale, normalized to unit length. An empty `scale` means 1. A row equal to
// `center` gives zeros.
Buffer<float> normalize_centered_rows(Strided<const double> rows, const Row& center,
                                      const Row& scale = {});

// With A_ij the affinity of row i to its neighbor j, the edges hold E = (A + A^T) / 2 and
// G = D^-1/2 E D^-1/2, where D is the diagonal matrix of E's row sums.
class KnnGraph {
 public:
  struct Edge {
    Index to;
    double affinity;             // E_ij
    double normalized_affinity;  // G_ij
  };

  // `directions` is the result of normalize_centered_rows.
  explicit KnnGraph(Strided<const float> directions);

  // The adjacency list of each row.
  [[nodiscard]] const std::vector<std::vector<Edge>>& edges() const { return edges_; }

  // Iterates Z <- r Z0 + (1 - r) G Z from Z0 = values - center, with r = kRestartWeight, and writes
  // the first out.rows rows of Z + center.
  void smooth(Strided<double> out, Strided<const double> values, const Row& center) const;

 private:
  std::vector<std::vector<Edge>> edges_;
};

}  // namespace telm
