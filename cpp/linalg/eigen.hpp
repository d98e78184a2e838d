// Eigen, with its matrices in allocate_storage's blocks, so that large temporaries avoid page
// faults. Include Eigen only through this header.
//
// Eigen has no option for this, so three of its private templates are specialized before it defines
// them. That is tested only with Eigen 5.0.x.
#pragma once

#include <algorithm>
#include <cstring>

#include "platform/memory.hpp"

// NOLINTBEGIN(readability-*): the names are Eigen's, and it declares them again
namespace Eigen::internal {

template <bool Align>
inline void* conditional_aligned_malloc(std::size_t size);
template <bool Align>
inline void conditional_aligned_free(void* ptr);
template <bool Align>
inline void* conditional_aligned_realloc(void* ptr, std::size_t new_size, std::size_t old_size);

template <>
inline void* conditional_aligned_malloc<true>(std::size_t size) {
  return telm::allocate_storage(size).release();
}

template <>
inline void conditional_aligned_free<true>(void* ptr) {
  if (ptr != nullptr) telm::StorageDeleter()(ptr);
}

template <>
inline void* conditional_aligned_realloc<true>(void* ptr, std::size_t new_size,
                                               std::size_t old_size) {
  void* new_ptr = conditional_aligned_malloc<true>(new_size);
  if (ptr != nullptr) std::memcpy(new_ptr, ptr, std::min(new_size, old_size));
  conditional_aligned_free<true>(ptr);
  return new_ptr;
}

}  // namespace Eigen::internal
// NOLINTEND(readability-*)

#include <Eigen/Core>

static_assert(EIGEN_MAJOR_VERSION == 5 && EIGEN_MINOR_VERSION == 0,
              "the specializations of Eigen's private allocators are tested only with Eigen 5.0.x");
