// Threads and cancellation. All of the core's parallelism goes through parallel_for.
#pragma once

#include <functional>
#include <optional>

#include "platform/defaults.hpp"
#include "platform/execution.hpp"

namespace telm {

constexpr Index ceil_div(Index value, Index step) { return (value + step - 1) / step; }
constexpr Index round_up(Index value, Index step) { return ceil_div(value, step) * step; }

// OpenMP's limit (OMP_NUM_THREADS, threadpoolctl), capped by CPU affinity and container quota.
int get_default_thread_count();

// The thread count of a loop that costs flop_count. Use it only to size tasks in ways that do not
// change the order of any summation.
int get_thread_count(double flop_count);

// Limits a job of several loops to one thread, for the lifetime of the result, if its flop_count is
// so small that one descheduled thread would cost more than parallelism saves.
[[nodiscard]] std::optional<ExecutionScope> limit_threads_if_small(double flop_count);

void run_tasks(Index count, double flop_count, const std::function<void(Index)>& task);

// Calls task(0) ... task(count - 1) in any order. flop_count is the cost of the whole loop. A
// nested loop is serial. The first exception is rethrown after the join.
template <class Task>
void parallel_for(Index count, double flop_count, const Task& task) {
  run_tasks(count, flop_count, std::cref(task));
}

// Calls task(first, size) on consecutive ranges of at most `step` that cover [0, count).
template <class Task>
void parallel_for_ranges(Index count, Index step, double flop_count, const Task& task) {
  parallel_for(ceil_div(count, step), flop_count, [&](Index range_index) {
    const Index first = range_index * step;
    task(first, count - first < step ? count - first : step);
  });
}

// The flop_count of one pass over rows x cols values in memory.
constexpr double estimate_pass_flops(Index rows, Index cols) {
  return kFlopsPerMemoryAccess * double(rows) * double(cols);
}

}  // namespace telm
