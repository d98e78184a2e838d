// The tuned constants of threading and allocation. ExecutionOptions has those that a call can set.
#pragma once

#include <chrono>
#include <cstddef>

namespace telm {

// ---- Threads.

// Below the count at which creating threads aborts the process.
inline constexpr int kMaxThreadCount = 1024;
// An interrupt check takes the GIL, so it is rate-limited.
inline constexpr std::chrono::milliseconds kInterruptPollInterval{50};
// A cheaper serial loop does not poll for interrupts, since each poll reads the clock.
inline constexpr double kMinPolledLoopFlops = 1e6;
// Two threads speed up a whole fit from this multiple of min_parallel_flops (measured).
inline constexpr double kMinParallelJobFactor = 2.7;
// The time of reading or writing one value in memory, in flops.
inline constexpr double kFlopsPerMemoryAccess = 24;

// ---- Memory.

// Smaller requests skip the check of available memory, which reads several files.
inline constexpr double kMemoryCheckThresholdBytes = 0x1p27;
// malloc reuses smaller blocks by itself.
inline constexpr std::size_t kMinCachedBlockBytes = std::size_t{64} << 10U;
// These bound the memory that the block cache retains between fits.
inline constexpr std::size_t kBlockCacheBytes = std::size_t{96} << 20U;
inline constexpr std::size_t kBlockCacheSlots = 64;

}  // namespace telm
