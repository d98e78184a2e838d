// Gram matrices: the upper triangle of G (=, +=, -=) A A^T, for an operand A of n x depth in any
// layout. Entries just below the diagonal are overwritten too. One thread computes each tile of G.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "kernels/defaults.hpp"
#include "kernels/panels.hpp"

namespace telm {

template <class T>
void update_gram(Strided<T> gram, Input<T> operand, Update update);

// on_leading_block runs, concurrently with the other tiles, as soon as the leading block of G, of
// order kGramBlockSize, is complete.
template <class T>
void update_gram(Strided<T> gram, const Panels<T>& operand, Update update,
                 const std::function<void()>& on_leading_block = {});

// Copies the upper triangle to the lower.
template <class T>
void mirror_upper(Strided<T> gram);

enum class Arithmetic : std::uint8_t { floating, int12, int8 };

struct Quantizer {
  Arithmetic arithmetic;
  double max_integer;  // what the largest magnitude in a row is scaled to
  double speedup;      // an estimate, relative to float
};

// The integer arithmetics that are faster than float on this processor, the fastest last.
std::vector<Quantizer> get_available_quantizers();

bool has_quantizer(Arithmetic arithmetic);

// The same for A quantized to integers, with one scale for each row and chunk of the depth, so that
// any range of values is accepted. Returns the expected sum of the squared quantization errors.
// Arithmetic::floating does not quantize, and takes no on_leading_block. Any other requires
// has_quantizer(arithmetic), and with on_leading_block a depth of at most one chunk.
double update_quantized_gram(Strided<float> gram, Input<float> operand, Update update,
                             Arithmetic arithmetic,
                             const std::function<void()>& on_leading_block = {});

}  // namespace telm
