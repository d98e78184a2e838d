// Measures the peak throughput that each phase of a fit is compared with. For each argument
// ("double", "float", "int12" or "int8") it prints the register tile's operations per second, on
// all threads and with operands in the L1 cache. A multiply-add counts as two operations.
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <span>
#include <string_view>

#include "kernels/quantized/integer_lanes.hpp"
#include "kernels/simd/tile.hpp"

namespace telm {
namespace {

template <class Lanes>
double measure_tile_rate(int values_per_word) {
  using Word = typename Lanes::Word;
  constexpr Index kDepth = 96;
  constexpr Index kWidth = kNr<Word>;
  constexpr Index kRepeats = 20000;
  constexpr double kFlopCount = 1e12;
  const Index thread_count = get_thread_count(kFlopCount);
  double max_rate = 0;
  for (int trial = 0; trial < 30; ++trial) {
    const auto start = std::chrono::steady_clock::now();
    parallel_for(thread_count, kFlopCount, [](Index /*thread*/) {
      const Buffer<Word> panel(1, kDepth * kWidth);
      Word* words = panel.view().data;
      std::fill_n(words, kDepth * kWidth, Word{1});
      for (Index repeat = 0; repeat < kRepeats; ++repeat) {
        typename Lanes::Vec accumulators[Lanes::kMr][kNrVectors];
        accumulate_tile_noinline<Lanes, Lanes::kMr, kNrVectors, true>(accumulators,
                                                                      {.depth = kDepth,
                                                                       .a = words,
                                                                       .a_row_stride = 1,
                                                                       .a_depth_stride = kWidth,
                                                                       .b = words,
                                                                       .b_depth_stride = kWidth,
                                                                       .prefetch_ptr = words,
                                                                       .prefetch_stride = 0});
        __asm__ volatile("" : : "r"(accumulators), "r"(words) : "memory");  // prevents elimination
      }
    });
    const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
    const auto multiply_adds = double(thread_count * kRepeats * kDepth * kWidth * Lanes::kMr);
    max_rate = std::max(max_rate, 2 * multiply_adds * values_per_word / elapsed.count());
  }
  return max_rate;
}

double measure_peak_rate(std::string_view arithmetic) {
  if (arithmetic == "double") return measure_tile_rate<FloatLanes<double>>(1);
  if (arithmetic == "float") return measure_tile_rate<FloatLanes<float>>(1);
  double rate = 0;
  with_integer_lanes(
      arithmetic == "int8" ? Arithmetic::int8 : Arithmetic::int12,
      [&]<class Lanes>(Lanes /*tag*/) { rate = measure_tile_rate<Lanes>(Lanes::kValuesPerWord); });
  return rate;
}

}  // namespace
}  // namespace telm

int main(int argc, char** argv) {
  for (const char* arithmetic : std::span(argv + 1, argc - 1)) {
    std::printf("%g\n", telm::measure_peak_rate(arithmetic));
  }
}
