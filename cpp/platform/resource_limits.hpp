// The process's CPU and memory limits. Containers and batch systems set them through cgroups, which
// neither OpenMP nor malloc reads.
#pragma once

namespace telm {

// The quota in CPUs, rounded up, or the largest int if there is none.
int get_cpu_quota();

// The bytes that the process can allocate before malloc fails or the kernel kills it. The page
// cache and reclaimable slab count as available, and so does the swap that the process may use.
double get_available_bytes();

}  // namespace telm
