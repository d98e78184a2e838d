// The kernels' cache blocking, with the names of GotoBLAS. For C (m x n) = A (m x k) B (k x n):
//   mr x nr  the tile of C that stays in registers (simd/vector.hpp and simd/tile.hpp)
//   kc       the chunk of the depth k that a tile accumulates before it is stored
//   mc x nc  the block of C that one task computes
#pragma once

#include "platform/execution.hpp"

namespace telm {

// ---- Products.

// A kc x nr chunk of B takes 12 to 48 KiB, about an L1 cache. kc also bounds the rounding error of
// a float accumulator and the magnitude of an integer one.
inline constexpr Index kKc = 256;
// An mc x kc block of A takes 96 KiB in float, so it stays in L2 while the nc / nr panels use it.
inline constexpr Index kMc = 96;
inline constexpr Index kNcPanels = 8;  // nc / nr
// The largest mc for a B of one panel, where A is read only once.
inline constexpr Index kMaxSinglePanelMc = 120;
// For an A with at most this many rows, packing B would cost more than it saves.
inline constexpr Index kMaxUnpackedProductRows = 64;
// kc for an unpacked B, whose rows can each lie on a separate page.
inline constexpr Index kUnpackedKc = 64;
// Reading an unpacked B takes about as long as its product with this many rows of A.
inline constexpr Index kUnpackedReadCostRows = 16;

// ---- Gram matrices.

// mc = nc for a Gram matrix. A quarter of it is a multiple of every instruction set's nr.
inline constexpr Index kGramBlockSize = 192;
// Blocks are halved until each thread has this many, to balance the load.
inline constexpr Index kMinGramBlocksPerThread = 8;
// The packed operand is limited to about this size, to stay in L3.
inline constexpr Index kPackedGramBytes = Index{8} << 20;
// The rows that one task of mirror_upper writes.
inline constexpr Index kMirrorTaskRows = 32;

// ---- Cholesky.

// Up to this order, a matrix has too few blocks for threads, and PanelCholesky factors all of it.
inline constexpr Index kMaxUnblockedCholeskySize = 2 * kGramBlockSize;
// Up to this order, blocks have half the size, which shortens the serial diagonal steps.
inline constexpr Index kMaxHalfBlockCholeskySize = 1200;
// The order of a triangular solve's diagonal blocks. The rest of the solve is matrix products.
inline constexpr Index kTriangularSolveBlockSize = 192;

// ---- Copies.

// The prefetch distance, since the hardware prefetcher does not cross pages.
inline constexpr Index kCopyPrefetchRows = 12;

}  // namespace telm
