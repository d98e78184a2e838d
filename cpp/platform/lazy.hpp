// A lazily initialized value, without a lock: if a process forks while another thread holds a lock,
// the child deadlocks on it. Racing threads each construct the value, and the first store is kept.
#pragma once

#include <atomic>
#include <memory>

namespace telm {

template <class T>
class Lazy {
 public:
  Lazy() = default;
  ~Lazy() { delete value_.load(); }
  Lazy(const Lazy&) = delete;
  Lazy& operator=(const Lazy&) = delete;

  template <class Factory>
  void initialize(const Factory& make_value) const {
    if (value_.load() != nullptr) return;
    const T* candidate = new T(make_value());
    const T* expected = nullptr;
    if (!value_.compare_exchange_strong(expected, candidate)) delete candidate;
  }

  // Requires that the value has been initialized.
  const T& operator*() const { return *value_.load(); }

 private:
  mutable std::atomic<const T*> value_{nullptr};
};

}  // namespace telm
