// The calling thread's time in each phase of a fit, for the benchmarks.
#pragma once

#include <array>
#include <chrono>
#include <cstdint>

namespace telm {

// `parallel` is the time inside multi-threaded loops, and overlaps the others.
enum class Phase : std::uint8_t { hidden, gram, cholesky, refine, parallel };

struct PhaseLog {
  std::array<double, 5> seconds{};
  bool is_timing = false;
};

inline thread_local PhaseLog phase_log;

// Adds its lifetime to phase_log. A nested phase counts toward the outermost one.
class PhaseTimer {
 public:
  explicit PhaseTimer(Phase phase)
      : phase_(phase), is_outermost_(phase != Phase::parallel && !phase_log.is_timing) {
    if (is_outermost_) phase_log.is_timing = true;
  }
  ~PhaseTimer() {
    if (is_outermost_) phase_log.is_timing = false;
    if (!is_outermost_ && phase_ != Phase::parallel) return;
    const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start_;
    phase_log.seconds[std::size_t(phase_)] += elapsed.count();
  }
  PhaseTimer(const PhaseTimer&) = delete;
  PhaseTimer& operator=(const PhaseTimer&) = delete;

 private:
  Phase phase_;
  bool is_outermost_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

}  // namespace telm
