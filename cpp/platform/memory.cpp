#include "platform/memory.hpp"

#include <array>
#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <new>
#include <utility>

#include "platform/resource_limits.hpp"

#ifdef __linux__
#include <sys/mman.h>
#endif

namespace telm {
namespace {

constexpr std::size_t kHugePageBytes = std::size_t{2} << 20U;

// An allocation from malloc. A copy of this header precedes the aligned storage.
struct Block {
  void* base = nullptr;
  std::size_t bytes = 0;
};

// Recently freed large blocks, which the next fit reuses to avoid page faults and zeroing. The lock
// is only ever tried, since a forked child can inherit it in the locked state.
class BlockCache {
 public:
  // The smallest block with `bytes` to 1.25 `bytes`, or an empty one.
  Block take(std::size_t bytes) {
    const std::unique_lock lock(mutex_, std::try_to_lock);
    if (!lock) return {};
    Block* best_fit = nullptr;
    for (Block& block : blocks_) {
      const bool fits = block.bytes >= bytes && block.bytes <= bytes + bytes / 4;
      if (fits && (best_fit == nullptr || block.bytes < best_fit->bytes)) best_fit = &block;
    }
    return best_fit != nullptr ? std::exchange(*best_fit, {}) : Block{};
  }

  // Evicts the oldest blocks as needed. Returns whether the cache took ownership of `block`.
  bool insert(Block block) {
    const std::unique_lock lock(mutex_, std::try_to_lock);
    if (!lock || block.bytes > kBlockCacheBytes / 2) return false;
    // Inserts at the front, shifting the other blocks up to the first empty slot.
    std::size_t total_bytes = 0;
    for (Block& slot : blocks_) {
      if (block.base != nullptr) std::swap(slot, block);
      total_bytes += slot.bytes;
      if (total_bytes > kBlockCacheBytes) std::free(std::exchange(slot, {}).base);
    }
    std::free(block.base);
    return true;
  }

 private:
  std::mutex mutex_;
  std::array<Block, kBlockCacheSlots> blocks_{};  // newest first
};

BlockCache block_cache;

std::string format_thousands(double count) {
  std::array<char, 320> digits{};
  std::snprintf(digits.data(), digits.size(), "%.0f", count);
  std::string text = digits.data();
  for (auto index = std::ssize(text) - 3; index > 0; index -= 3) text.insert(index, ",");
  return text;
}

}  // namespace

void require_memory(double bytes, std::string_view purpose, std::string_view hint) {
  if (bytes <= kMemoryCheckThresholdBytes) return;
  const double available = get_available_bytes();
  if (bytes <= available) return;
  throw OutOfMemory(std::string(purpose) + " needs " + format_thousands(bytes) +
                    " bytes, but only " + format_thousands(available) + " are available; " +
                    std::string(hint));
}

void StorageDeleter::operator()(void* aligned) const noexcept {
  const Block block = static_cast<const Block*>(aligned)[-1];
  if (block.bytes < kMinCachedBlockBytes || !block_cache.insert(block)) std::free(block.base);
}

// Aligns within a block from malloc, which is faster than aligned_alloc.
Storage allocate_storage(std::size_t bytes) {
  require_memory(double(bytes), "a working matrix", "use fewer rows or hidden nodes");
  // Tests the rounded size. Otherwise a cached block that has only cache-line padding could be
  // reused for a request that is aligned to a huge page.
  const bool is_large = bytes > kHugePageBytes - kCacheLineBytes;
  const std::size_t padding =
      (is_large ? kHugePageBytes : kCacheLineBytes) - 1;  // also the offset mask
  bytes = (bytes + padding) & ~padding;
  Block block = bytes >= kMinCachedBlockBytes ? block_cache.take(bytes) : Block{};
  const bool is_new = block.base == nullptr;
  if (is_new) block = {std::malloc(sizeof(Block) + padding + bytes), bytes};
  if (block.base == nullptr) throw std::bad_alloc();
  void* aligned = static_cast<Block*>(block.base) + 1;
  std::size_t space = padding + bytes;
  std::align(padding + 1, bytes, aligned, space);
#ifdef __linux__
  if (is_large && is_new) madvise(aligned, bytes, MADV_HUGEPAGE);
#endif
  static_cast<Block*>(aligned)[-1] = block;
  return Storage(aligned);
}

}  // namespace telm
