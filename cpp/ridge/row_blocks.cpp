#include "ridge/row_blocks.hpp"

#include "linalg/row_multiplier.hpp"
#include "platform/profiling.hpp"
#include "platform/resource_limits.hpp"

namespace telm {
namespace {

Index choose_block_rows(const Design::Shape& shape, Form form, Index row_bytes) {
  const Index budget_bytes = get_execution_options().row_cache_bytes;
  if (form == Form::dual && shape.row_count * row_bytes <= budget_bytes) return shape.row_count;
  const Index max_rows = std::max(budget_bytes / 16 / row_bytes, Index{16});
  // A block of about 8 MB stays in the last-level cache between the products that use it.
  const Index cache_sized_rows =
      round_up((Index{7} << 20) / row_bytes + 1, row_bytes > 8500 ? 256 : 1024);
  return std::min({shape.row_count, max_rows, form == Form::primal ? cache_sized_rows : max_rows});
}

// result += vectors * block. Partial sums over chunks of the depth are added in double.
template <class T>
void add_block_product(Matrix& result, const Matrix& vectors, Strided<const T> block) {
  if constexpr (std::is_same_v<T, double>) {
    multiply<double, double>(result, vectors, block, Update::add);
  } else {
    const ScaledRows<T> scaled(vectors);
    Matrix product(result.rows(), result.cols());
    multiply<double, T>(product, scaled.rows, block);
    result += scaled.scales.asDiagonal() * product;
  }
}

// Returns the expected sum of the squared quantization errors.
template <class T>
double add_to_gram(Strided<T> gram, Strided<const T> operand, Update update,
                   Arithmetic arithmetic) {
  const PhaseTimer timer(Phase::gram);
  if constexpr (std::is_same_v<T, float>) {
    return update_quantized_gram(gram, operand, update, arithmetic);
  } else {
    update_gram(gram, operand, update);
    return 0;
  }
}

}  // namespace

template <class T>
RowBlocks<T>::RowBlocks(const Design& design, const Shift& shift, Form form, bool use_cache)
    : design_(design), shift_(shift), form_(form) {
  const auto& shape = design.shape();
  const Index row_bytes = (shape.feature_count + 32) * Index(sizeof(T));
  block_rows_ = choose_block_rows(shape, form, row_bytes);
  const Index budget_rows = get_execution_options().row_cache_bytes / row_bytes;
  const Index cached_row_count =
      budget_rows >= shape.row_count ? shape.row_count : budget_rows / block_rows_ * block_rows_;
  // The cache only saves time, so it may take at most half of the available memory.
  const double required_bytes = 2 * double(cached_row_count * row_bytes);
  if (use_cache &&
      (required_bytes <= kMemoryCheckThresholdBytes || required_bytes <= get_available_bytes())) {
    cached_rows_ = Buffer<T>(cached_row_count, shape.feature_count);
  }
}

template <class T>
Index RowBlocks<T>::get_block_row_count(Index first) const {
  return std::min(block_rows_, design_.shape().row_count - first);
}

template <class T>
Strided<T> RowBlocks<T>::get_block_buffer(Index first, Buffer<T>& scratch) {
  if (first < cached_rows_.view().rows) {
    return cached_rows_.view().row_range(first, get_block_row_count(first));
  }
  if (scratch.view().rows == 0) scratch = Buffer<T>(block_rows_, design_.shape().feature_count);
  return scratch.view().row_range(0, get_block_row_count(first));
}

template <class T>
RowMetadata RowBlocks<T>::compute_block(Index first, Strided<T> block, Column* squared_norms) {
  const PhaseTimer timer(Phase::hidden);
  const RowOf<T> shift = shift_.features.cast<T>();
  return read_rows(design_, make_index_range(first, block.rows), block,
                   [&](Index start, Strided<T> chunk, const RowMetadata& metadata) {
                     for (Index i = 0; i < chunk.rows; ++i) {
                       Eigen::Map<RowOf<T>> row(chunk.at(i), chunk.cols);
                       row = (row - shift) * T(std::sqrt(metadata.sample_weight[i]));
                       if (squared_norms != nullptr) {
                         (*squared_norms)[start + i] = row.squaredNorm();
                       }
                     }
                     clear_padding(chunk);
                   });
}

template <class T>
Strided<const T> RowBlocks<T>::get_or_recompute_block(Index first, Buffer<T>& scratch) {
  const Strided<T> block = get_block_buffer(first, scratch);
  if (first >= cached_rows_.view().rows) compute_block(first, block, nullptr);
  return block;
}

template <class T>
SufficientStatistics RowBlocks<T>::accumulate(Strided<T> gram, CrossMoment cross_moment,
                                              Arithmetic arithmetic) {
  const auto& shape = design_.shape();
  const Index z_cols = shape.output_count + 1;
  const Index cross_rows =
      form_ == Form::dual && cross_moment == CrossMoment::not_needed ? 1 : z_cols;
  SufficientStatistics statistics{.cross_moment = Matrix::Zero(cross_rows, shape.feature_count),
                                  .y_gram = Matrix(z_cols, z_cols)};
  if (form_ == Form::dual) statistics.y.resize(z_cols, shape.row_count);
  Buffer<T> previous_scratch;

  for (Index first = 0; first < shape.row_count; first += block_rows_) {
    const Strided<T> block = get_block_buffer(first, scratch_);
    Column squared_norms(block.rows);
    const RowMetadata metadata = compute_block(first, block, &squared_norms);
    Matrix z_transposed(z_cols, block.rows);
    copy_matrix<double>(z_transposed, metadata.y.transpose());
    z_transposed.row(shape.output_count) = metadata.sample_weight.cwiseSqrt();
    for (Index c = 0; c < shape.output_count; ++c) {
      z_transposed.row(c).array() = (z_transposed.row(c).array() - shift_.y[c]) *
                                    z_transposed.row(shape.output_count).array();
    }

    const Update update = first == 0 ? Update::assign : Update::add;
    statistics.gram_trace += squared_norms.sum();
    errors_.feature_sq += metadata.sample_weight.dot(metadata.rounding_error.cwiseAbs2());
    update_gram<double>(statistics.y_gram, z_transposed, update);
    add_block_product<T>(statistics.cross_moment, z_transposed.bottomRows(cross_rows), block);
    if (form_ == Form::dual) statistics.y.middleCols(first, block.rows) = z_transposed;

    if (gram.rows == 0) continue;
    if (form_ == Form::primal) {
      errors_.quantization_sq += add_to_gram<T>(gram, block.transposed(), update, arithmetic);
      continue;
    }
    // Quantization must round a row identically in every product, so it requires a single block.
    errors_.quantization_sq +=
        add_to_gram<T>(gram.block(first, first, block.rows, block.rows), block, Update::assign,
                       block.rows == shape.row_count ? arithmetic : Arithmetic::floating);
    if (first == 0) continue;
    const Panels<T> packed(block);
    for (Index previous = 0; previous < first; previous += block_rows_) {
      multiply(gram.block(previous, first, block_rows_, block.rows),
               get_or_recompute_block(previous, previous_scratch), packed);
    }
  }
  mirror_upper<double>(statistics.y_gram);
  return statistics;
}

template <class T>
Matrix RowBlocks<T>::multiply_by_transpose(const Matrix& vectors) {
  const ScaledRows<T> scaled(vectors);
  const RowMultiplier<T> multiplier(scaled.rows);
  Matrix result(design_.shape().row_count, vectors.rows());
  for (Index first = 0; first < result.rows(); first += block_rows_) {
    multiplier.template apply<double>(result.middleRows(first, get_block_row_count(first)),
                                      get_or_recompute_block(first, scratch_));
  }
  return scaled.scales.asDiagonal() * transpose(result);
}

template <class T>
Matrix RowBlocks<T>::multiply_by_rows(const Matrix& vectors) {
  Matrix result = Matrix::Zero(vectors.rows(), design_.shape().feature_count);
  for (Index first = 0; first < vectors.cols(); first += block_rows_) {
    add_block_product(result, vectors.middleCols(first, get_block_row_count(first)),
                      get_or_recompute_block(first, scratch_));
  }
  return result;
}

template <class T>
Matrix RowBlocks<T>::multiply_by_gram(const Matrix& vectors) {
  const ScaledRows<T> scaled(vectors);
  const RowMultiplier<T> multiplier(scaled.rows);
  // Both products run on a chunk of rows while it is in one core's cache. Each slice of the rows
  // has its own partial sum, and the number of slices does not depend on the thread count.
  constexpr Index kChunkRows = 64;
  const Index budget_slices = (Index{4} << 20) / (vectors.size() * Index(sizeof(double)));
  const Index max_slices = std::min({budget_slices, row_count() / (4 * kChunkRows), Index{64}});
  // With a single slice, the products themselves run in parallel.
  const Index slice_count = max_slices >= 16 ? max_slices / 16 * 16 : 1;
  std::vector<Matrix> partial_sums(slice_count, Matrix::Zero(vectors.rows(), vectors.cols()));
  for (Index first = 0; first < row_count();) {
    // The cached rows are contiguous, so they are processed as one block.
    const Strided<const T> rows = first < cached_rows_.view().rows
                                      ? cached_rows_.view()
                                      : get_or_recompute_block(first, scratch_);
    const Index slice_rows = ceil_div(rows.rows, slice_count);
    const Index chunk_rows = slice_count > 1 ? kChunkRows : std::min(slice_rows, block_rows_);
    parallel_for_ranges(rows.rows, slice_rows, 2 * estimate_pass_flops(rows.rows, rows.cols),
                        [&](Index start, Index size) {
                          const Buffer<T> storage(chunk_rows, vectors.rows());
                          for (Index row = start; row < start + size; row += chunk_rows) {
                            const Strided<const T> chunk =
                                rows.row_range(row, std::min(chunk_rows, start + size - row));
                            const Strided<T> scores = storage.view().row_range(0, chunk.rows);
                            multiplier.apply(scores, chunk);
                            multiply<double, T>(partial_sums[start / slice_rows],
                                                scores.transposed(), chunk, Update::add);
                          }
                        });
    first += rows.rows;
  }
  for (Index slice = 1; slice < slice_count; ++slice) partial_sums[0] += partial_sums[slice];
  return scaled.scales.asDiagonal() * partial_sums[0];
}

template class RowBlocks<float>;
template class RowBlocks<double>;

}  // namespace telm
