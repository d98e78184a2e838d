#include "graph/knn_graph.hpp"

#include "graph/defaults.hpp"

namespace telm {
namespace {

constexpr float kNoCosine = -2;  // less than any cosine

struct Neighbor {
  float cosine = kNoCosine;
  std::int32_t row = -1;

  [[nodiscard]] double compute_affinity() const {
    return cosine > 0 ? std::pow(cosine, kAffinityPower) : 0;
  }
};

// The k neighbors with the largest cosines, in descending order. Ties keep their insertion order.
class TopK {
 public:
  explicit TopK(Index k) : neighbors_(k) {}

  void push(Neighbor candidate);
  void push_all(const float* cosines, Index row_count);  // cosines[i] belongs to row i
  [[nodiscard]] const std::vector<Neighbor>& neighbors() const { return neighbors_; }

 private:
  std::vector<Neighbor> neighbors_;
};

void TopK::push(Neighbor candidate) {
  if (!(candidate.cosine > neighbors_.back().cosine)) return;
  auto position = neighbors_.end() - 1;
  for (; position != neighbors_.begin() && (position - 1)->cosine < candidate.cosine; --position) {
    *position = *(position - 1);
  }
  *position = candidate;
}

void TopK::push_all(const float* cosines, Index row_count) {
  // Row i is in bucket i mod kBucketCount. The k-th largest of the buckets' maxima is a lower bound
  // on the k-th largest cosine, so the buckets with a smaller maximum are skipped.
  constexpr Index kBucketCount = 64;
  using Buckets = Eigen::Array<float, kBucketCount, 1>;
  Buckets maxima = Buckets::Constant(kNoCosine);
  const Index bucketed_count = row_count / kBucketCount * kBucketCount;
  for (Index first = 0; first < bucketed_count; first += kBucketCount) {
    maxima = maxima.max(Eigen::Map<const Buckets>(cosines + first));
  }
  const Index k = std::ssize(neighbors_);
  Buckets partitioned = maxima;
  std::nth_element(partitioned.begin(), partitioned.end() - k, partitioned.end());
  const float threshold = partitioned[kBucketCount - k];
  std::vector<std::int32_t> candidates;
  for (Index bucket = 0; bucket < kBucketCount; ++bucket) {
    for (Index i = bucket; maxima[bucket] >= threshold && i < bucketed_count; i += kBucketCount) {
      if (cosines[i] >= threshold) candidates.push_back(std::int32_t(i));
    }
  }
  std::ranges::sort(candidates);
  for (const std::int32_t row : candidates) push({.cosine = cosines[row], .row = row});
  for (Index row = bucketed_count; row < row_count; ++row) {
    push({.cosine = cosines[row], .row = std::int32_t(row)});
  }
}

// All pairwise cosines, in the processor's fastest arithmetic.
Buffer<float> compute_approximate_cosines(Strided<const float> directions) {
  Buffer<float> cosines(directions.rows, directions.rows);
  const std::vector<Quantizer> quantizers = get_available_quantizers();
  update_quantized_gram(cosines.view(), directions, Update::assign,
                        quantizers.empty() ? Arithmetic::floating : quantizers.back().arithmetic);
  mirror_upper(cosines.view());
  return cosines;
}

std::vector<TopK> find_nearest_neighbors(Strided<const float> directions) {
  const Index row_count = directions.rows;
  const Buffer<float> cosines = compute_approximate_cosines(directions);
  // Renormalizing the quantized rows reduces the error of cosines near 1.
  const RowOf<float> inverse_norms = map(cosines.view()).diagonal().array().max(0.5F).rsqrt();
  std::vector<TopK> nearest(row_count, TopK(kGraphNeighborCount));
  const double flop_count =
      2 * estimate_pass_flops(row_count, row_count + kCandidateNeighborCount * directions.cols / 4);
  parallel_for(row_count, flop_count, [&](Index row) {
    auto row_cosines = map(cosines.view()).row(row);
    row_cosines.array() *= inverse_norms.array();
    row_cosines[row] = kNoCosine;
    TopK approximate_nearest(kCandidateNeighborCount);
    approximate_nearest.push_all(row_cosines.data(), row_count);
    std::vector<Neighbor> candidates = approximate_nearest.neighbors();
    std::ranges::sort(candidates, {}, &Neighbor::row);
    for (const Neighbor& candidate : candidates) {
      if (candidate.row < 0) continue;
      const float cosine = map(directions).row(row).dot(map(directions).row(candidate.row));
      nearest[row].push({.cosine = cosine, .row = candidate.row});
    }
  });
  return nearest;
}

}  // namespace

Buffer<float> normalize_centered_rows(Strided<const double> rows, const Row& center,
                                      const Row& scale) {
  Buffer<float> directions(rows.rows, rows.cols);
  const auto normalize_range = [&](Index first, Index count) {
    Row direction;
    for (Index i = first; i < first + count; ++i) {
      direction = map(rows).row(i) - center;
      if (scale.size() > 0) direction.array() *= scale.array();
      direction.normalize();
      map(directions.view()).row(i) = direction.cast<float>();
    }
  };
  parallel_for_ranges(rows.rows, 32, 2 * estimate_pass_flops(rows.rows, rows.cols),
                      normalize_range);
  return directions;
}

KnnGraph::KnnGraph(Strided<const float> directions) : edges_(directions.rows) {
  const std::vector<TopK> nearest = find_nearest_neighbors(directions);
  Column degrees = Column::Zero(directions.rows);
  const auto add_affinity = [&](Index from, Index to, double affinity) {
    auto edge = std::ranges::find(edges_[from], to, &Edge::to);
    if (edge == edges_[from].end()) {
      edge = edges_[from].insert(edge, {.to = to, .affinity = 0, .normalized_affinity = 0});
    }
    edge->affinity += affinity;
    degrees[from] += affinity;
  };
  for (Index from = 0; from < directions.rows; ++from) {
    for (const Neighbor& neighbor : nearest[from].neighbors()) {
      const double half_affinity = neighbor.compute_affinity() / 2;
      if (half_affinity == 0) continue;
      add_affinity(from, neighbor.row, half_affinity);
      add_affinity(neighbor.row, from, half_affinity);
    }
  }
  for (Index from = 0; from < directions.rows; ++from) {
    for (Edge& edge : edges_[from]) {
      edge.normalized_affinity = edge.affinity / std::sqrt(degrees[from] * degrees[edge.to]);
    }
  }
}

void KnnGraph::smooth(Strided<double> out, Strided<const double> values, const Row& center) const {
  constexpr Index kPanelWidth = 16;
  using ColumnPanel = Eigen::Matrix<double, Eigen::Dynamic, kPanelWidth, Eigen::RowMajor>;
  const Index row_count = values.rows;
  const double flop_count = 10 * kSmoothingIterations * estimate_pass_flops(row_count, values.cols);
  parallel_for_ranges(values.cols, kPanelWidth, flop_count, [&](Index first, Index width) {
    const auto offset = center.segment(first, width);
    ColumnPanel initial = ColumnPanel::Zero(row_count, kPanelWidth);
    initial.leftCols(width) = map(values).middleCols(first, width).rowwise() - offset;
    ColumnPanel current = initial;
    ColumnPanel next(row_count, kPanelWidth);
    for (int iteration = 1; iteration <= kSmoothingIterations; ++iteration) {
      const Index updated_count = iteration < kSmoothingIterations ? row_count : out.rows;
      for (Index row = 0; row < updated_count; ++row) {
        // An isolated row keeps its initial value.
        Eigen::Matrix<double, 1, kPanelWidth> sum =
            initial.row(row) * (edges_[row].empty() ? 1 : 0);
        for (const Edge& edge : edges_[row]) sum += edge.normalized_affinity * current.row(edge.to);
        next.row(row) = kRestartWeight * initial.row(row) + (1 - kRestartWeight) * sum;
      }
      current.swap(next);
    }
    map(out).middleCols(first, width) = current.topLeftCorner(out.rows, width).rowwise() + offset;
  });
}

}  // namespace telm
