#include "kernels/gram.hpp"

#include <algorithm>
#include <numeric>

#include "kernels/quantized/integer_lanes.hpp"
#include "kernels/simd/gram_tiles.hpp"

namespace telm {
namespace {

using Floats = simd::Vec<float>;
using Words = simd::Vec<std::int32_t>;
using Bits = simd::Vec<std::uint32_t>;

// Quantized panels. Within a chunk of the depth, a row's values are its scale times its integers.
template <class Lanes>
class PackedIntegers {
 public:
  static constexpr Index kChunkValues = kKc * Lanes::kValuesPerWord;

  explicit PackedIntegers(Strided<const float> operand)
      : panel_count_(ceil_div(operand.rows, kNr<float>)),
        depth_(ceil_div(operand.cols, Lanes::kValuesPerWord)),
        words_(panel_count_, depth_ * kNr<float>),
        scales_(chunk_count(), panel_count_ * kNr<float>),
        offsets_(chunk_count(), panel_count_ * kNr<float>) {
    parallel_for(panel_count_ * chunk_count(), 2 * estimate_pass_flops(operand.rows, operand.cols),
                 [&](Index task) {
                   const Index panel = task % panel_count_;
                   const Index chunk = task / panel_count_;
                   const Index row = panel * kNr<float>;
                   const Index first = chunk * kChunkValues;
                   quantize_chunk(
                       operand.block(row, first, std::min(kNr<float>, operand.rows - row),
                                     std::min(kChunkValues, operand.cols - first)),
                       panel, chunk);
                 });
  }

  [[nodiscard]] Index chunk_count() const { return ceil_div(depth_, kKc); }
  [[nodiscard]] Index depth(Index chunk) const { return std::min(kKc, depth_ - chunk * kKc); }
  [[nodiscard]] std::int32_t* words(Index panel, Index chunk) const {
    return words_.view().at(panel) + chunk * kKc * kNr<float>;
  }
  [[nodiscard]] TELM_INLINE Floats convert_to_real(Words accumulators, Index row, Index col,
                                                   Index chunk) const {
    if constexpr (Lanes::kOffset != 0) accumulators -= offsets_.view().at(chunk)[row];
    const float* scales = scales_.view().at(chunk);
    return __builtin_convertvector(accumulators, Floats) * scales[row] * simd::load(scales + col);
  }

  // Rounding to a multiple of `scale` has an error of variance scale^2 / 12.
  [[nodiscard]] double estimate_squared_error() const {
    double squared_error = 0;
    for (Index chunk = 0; chunk < chunk_count(); ++chunk) {
      const float* scales = scales_.view().at(chunk);
      squared_error += std::inner_product(scales, scales + panel_count_ * kNr<float>, scales, 0.0) *
                       double(depth(chunk) * Lanes::kValuesPerWord) / 12;
    }
    return squared_error;
  }

 private:
  void quantize_chunk(Strided<const float> operand, Index panel, Index chunk) {
    const Index padded_depth = depth(chunk) * Lanes::kValuesPerWord;
    const Panels<float> scratch(kNr<float>, padded_depth);
    const Strided<float> values = scratch.panel(0);
    pack_panel(values, operand);
    std::fill(values.at(operand.cols), values.at(padded_depth), 0.0F);

    Floats max_magnitude[kNrVectors] = {};
    for (Index k = 0; k < padded_depth; ++k) {
      TELM_UNROLL
      for (Index v = 0; v < kNrVectors; ++v) {
        const auto magnitude =
            Floats(Bits(simd::load(values.at(k, v * simd::kLanes<float>))) << 1 >> 1);
        max_magnitude[v] = magnitude > max_magnitude[v] ? magnitude : max_magnitude[v];
      }
    }
    for (Index v = 0; v < kNrVectors; ++v) {
      quantize_lanes(values, max_magnitude[v], v * simd::kLanes<float>, panel, chunk);
    }
  }

  void quantize_lanes(Strided<const float> values, Floats max_magnitude, Index lane, Index panel,
                      Index chunk) {
    // Adding 1.5 * 2^23 leaves the nearest integer in a float's low bits.
    const Floats rounding_bias = simd::broadcast(12582912.0F);
    constexpr int kBits = 32 / Lanes::kValuesPerWord;
    const Floats scale = max_magnitude / float(Lanes::kMaxInteger) + 1e-30F;
    const Floats inverse_scale = 1.0F / scale;
    std::int32_t* out = words(panel, chunk) + lane;
    Bits row_sums{};
    for (Index k = 0; k < depth(chunk); ++k) {
      Bits word{};
      TELM_UNROLL
      for (int slot = 0; slot < Lanes::kValuesPerWord; ++slot) {
        const Floats value = simd::load(values.at(k * Lanes::kValuesPerWord + slot) + lane);
        const Bits rounded =
            Bits(simd::fma(value, inverse_scale, rounding_bias)) - Bits(rounding_bias);
        row_sums += rounded;
        word |= (rounded & ((1U << kBits) - 1)) << (slot * kBits);
      }
      simd::store(out + k * kNr<float>, Words(word));
    }
    simd::store(scales_.view().at(chunk) + panel * kNr<float> + lane, scale);
    simd::store(offsets_.view().at(chunk) + panel * kNr<float> + lane,
                Words(row_sums * Lanes::kOffset));
  }

  Index panel_count_;
  Index depth_;
  Buffer<std::int32_t> words_;
  Buffer<float> scales_;
  Buffer<std::int32_t> offsets_;  // what Lanes::convert_b adds to each accumulator of a row
};

template <class Lanes>
double update_gram_with_lanes(Strided<float> gram, Strided<const float> operand, Update update,
                              const std::function<void()>& on_leading_block) {
  double squared_error = 0;
  for_each_depth_slice(operand, PackedIntegers<Lanes>::kChunkValues, update,
                       [&](Strided<const float> slice, Update slice_update) {
                         const PackedIntegers<Lanes> packed(slice);
                         update_gram_from_packed<Lanes>(gram, packed, slice_update,
                                                        on_leading_block);
                         squared_error += packed.estimate_squared_error();
                       });
  return squared_error;
}

}  // namespace

std::vector<Quantizer> get_available_quantizers() {
  std::vector<Quantizer> quantizers;
  for (const Arithmetic arithmetic : {Arithmetic::int12, Arithmetic::int8}) {
    with_integer_lanes(arithmetic, [&]<class Lanes>(Lanes /*tag*/) {
      quantizers.push_back({.arithmetic = arithmetic,
                            .max_integer = Lanes::kMaxInteger,
                            .speedup = Lanes::kSpeedup});
    });
  }
  return quantizers;
}

bool has_quantizer(Arithmetic arithmetic) {
  return std::ranges::count(get_available_quantizers(), arithmetic, &Quantizer::arithmetic) > 0;
}

double update_quantized_gram(Strided<float> gram, Input<float> operand, Update update,
                             Arithmetic arithmetic, const std::function<void()>& on_leading_block) {
  if (arithmetic == Arithmetic::floating) {
    update_gram(gram, operand, update);
    return 0;
  }
  double squared_error = 0;
  with_integer_lanes(arithmetic, [&]<class Lanes>(Lanes /*tag*/) {
    squared_error = update_gram_with_lanes<Lanes>(gram, operand, update, on_leading_block);
  });
  return squared_error;
}

}  // namespace telm
