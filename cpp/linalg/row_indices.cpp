#include "linalg/row_indices.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

namespace telm {

std::vector<Index> make_index_range(Index first, Index count) {
  std::vector<Index> indices(count);
  std::iota(indices.begin(), indices.end(), first);
  return indices;
}

std::vector<Index> sample_stratified_indices(Index row_count, Index max_count) {
  std::vector<Index> indices = make_index_range(0, std::min(row_count, max_count));
  if (row_count <= max_count) return indices;
  for (Index& index : indices) {
    const Index first = index * row_count / max_count;
    const Index stratum_size = (index + 1) * row_count / max_count - first;
    index = first + Index(std::fmod(double(index) * std::numbers::phi, 1.0) * double(stratum_size));
  }
  return indices;
}

}  // namespace telm
