#include "kernels/gram.hpp"

#include "kernels/simd/gram_tiles.hpp"

namespace telm {
namespace {

template <class T>
struct PackedFloats {
  const Panels<T>& panels;

  [[nodiscard]] Index chunk_count() const { return ceil_div(panels.depth(), kKc); }
  [[nodiscard]] Index depth(Index chunk) const {
    return std::min(kKc, panels.depth() - chunk * kKc);
  }
  [[nodiscard]] const T* words(Index panel, Index chunk) const {
    return panels.panel(panel).at(chunk * kKc);
  }
  static simd::Vec<T> convert_to_real(simd::Vec<T> accumulators, Index /*row*/, Index /*col*/,
                                      Index /*chunk*/) {
    return accumulators;
  }
};

}  // namespace

template <class T>
void update_gram(Strided<T> gram, const Panels<T>& operand, Update update,
                 const std::function<void()>& on_leading_block) {
  update_gram_from_packed<FloatLanes<T>>(gram, PackedFloats<T>{operand}, update, on_leading_block);
}

template <class T>
void update_gram(Strided<T> gram, Input<T> operand, Update update) {
  for_each_depth_slice(operand, kKc, update, [&](Strided<const T> slice, Update slice_update) {
    update_gram(gram, Panels<T>(slice, true), slice_update);
  });
}

template <class T>
void mirror_upper(Strided<T> gram) {
  parallel_for_ranges(gram.rows, kMirrorTaskRows, estimate_pass_flops(gram.rows, gram.rows),
                      [&](Index first, Index size) {
                        copy_matrix(gram.block(first, 0, size, first),
                                    gram.block(0, first, first, size).transposed());
                        for (Index row = first; row < first + size; ++row) {
                          for (Index col = first; col < row; ++col) gram(row, col) = gram(col, row);
                        }
                      });
}

template void update_gram(Strided<float>, Input<float>, Update);
template void update_gram(Strided<double>, Input<double>, Update);
template void update_gram(Strided<float>, const Panels<float>&, Update,
                          const std::function<void()>&);
template void update_gram(Strided<double>, const Panels<double>&, Update,
                          const std::function<void()>&);
template void mirror_upper(Strided<float>);
template void mirror_upper(Strided<double>);

}  // namespace telm
