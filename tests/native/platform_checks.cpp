#include <atomic>

#include "support.hpp"

namespace telm::checks {
namespace {

void check_parallel_for() {
  set_current_case("parallel_for", {});
  std::vector<int> visits(1001);
  parallel_for_ranges(1001, 17, 1, [&](Index first, Index size) {
    parallel_for(size, 1, [&](Index i) { ++visits[first + i]; });
  });
  expect(std::count(visits.begin(), visits.end(), 1) == 1001, "each task runs once");
  expect_throw<std::out_of_range>([&] { parallel_for(2000, 1, [&](Index i) { ++visits.at(i); }); },
                                  "an exception is rethrown");
}

void check_execution_scope() {
  set_current_case("execution scope", {});
  const Index outer_cache_bytes = get_execution_options().row_cache_bytes;
  {
    const ExecutionScope scope({.thread_count = 3, .min_parallel_flops = 1, .row_cache_bytes = 7});
    std::atomic<int> match_count{0};
    parallel_for(3000, 1e9, [&](Index /*task*/) {
      match_count += int(get_execution_options().row_cache_bytes == 7);
    });
    expect(match_count == 3000, "worker threads inherit the options");
    const auto serial_scope = limit_threads_if_small(1);
    expect(get_thread_count(1e9) == 1, "a small job has one thread");
    expect(get_execution_options().row_cache_bytes == 7, "a small job inherits the other options");
  }
  expect(get_execution_options().row_cache_bytes == outer_cache_bytes, "the options are restored");
}

void check_storage() {
  set_current_case("storage", {});
  // Each request can reuse the previous block. AddressSanitizer reports one that is too small.
  constexpr std::size_t kHugePage = std::size_t{2} << 20U;
  for (const std::size_t bytes : {kHugePage - 64, kHugePage - 8, kHugePage, kHugePage - 64}) {
    const Storage storage = allocate_storage(bytes);
    std::memset(storage.get(), 1, bytes);
    expect(reinterpret_cast<std::uintptr_t>(storage.get()) % kCacheLineBytes == 0,
           "storage is aligned");
  }
}

}  // namespace

void check_platform() {
  check_parallel_for();
  check_execution_scope();
  check_storage();
}

}  // namespace telm::checks
