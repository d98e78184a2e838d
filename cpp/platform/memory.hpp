// Uninitialized, cache-line-aligned storage, and the check of available memory.
#pragma once

#include <cstddef>
#include <memory>
#include <new>
#include <stdexcept>
#include <string>
#include <string_view>

#include "platform/defaults.hpp"

namespace telm {

constexpr std::size_t kCacheLineBytes = 64;

struct StorageDeleter {
  void operator()(void* aligned) const noexcept;
};

using Storage = std::unique_ptr<void, StorageDeleter>;

// Throws std::bad_alloc. Large blocks request huge pages, to take fewer page faults.
Storage allocate_storage(std::size_t bytes);

class OutOfMemory : public std::bad_alloc {
 public:
  explicit OutOfMemory(const std::string& message) : message_(message) {}
  [[nodiscard]] const char* what() const noexcept override { return message_.what(); }

 private:
  std::runtime_error message_;  // unlike a string, it is copied without throwing
};

// Throws OutOfMemory, naming `purpose` and `hint`, unless `bytes` are available. The kernel
// overcommits memory and kills the process later, so each job checks its peak before it starts.
void require_memory(double bytes, std::string_view purpose, std::string_view hint);

}  // namespace telm
