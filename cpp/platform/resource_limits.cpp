#include "platform/resource_limits.hpp"

#include <algorithm>
#include <cmath>
#include <fstream>
#include <limits>
#include <sstream>
#include <utility>
#include <vector>

#include "platform/execution.hpp"

#ifdef _WIN32
#define NOMINMAX
#include <windows.h>
#else
#include <sys/resource.h>
#include <unistd.h>
#endif

namespace telm {
namespace {

constexpr double kUnlimited = std::numeric_limits<double>::infinity();

// The number that a file starts with. An absent file, or the field "max", gives `fallback`.
double read_number(const std::string& path, double fallback) {
  double value = 0;
  return std::ifstream(path) >> value ? value : fallback;
}

// From a file whose lines are "key number ...".
double read_keyed_number(const std::string& path, const std::string& key, double fallback = 0) {
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) {
    std::istringstream fields(line);
    std::string field;
    double value = 0;
    if (fields >> field >> value && field == key) return value;
  }
  return fallback;
}

bool contains_item(const std::string& comma_separated, const std::string& item) {
  return ("," + comma_separated + ",").find("," + item + ",") != std::string::npos;
}

// The process's cgroup for a v1 controller, or its v2 cgroup if `controller` is empty.
std::string read_process_cgroup(const std::string& controller) {
  std::ifstream file(get_execution_options().system_root + "/proc/self/cgroup");
  std::string id;
  std::string controllers;
  std::string cgroup;
  while (std::getline(file, id, ':') && std::getline(file, controllers, ':') &&
         std::getline(file, cgroup)) {
    if (contains_item(controllers, controller)) return cgroup;
  }
  return {};
}

// mountinfo writes a space, tab, newline or backslash in a path as a backslash and 3 octal digits.
std::string decode_octal_escapes(std::string path) {
  for (std::size_t i = 0; i + 3 < path.size(); ++i) {
    if (path[i] != '\\' || path.find_first_not_of("01234567", i + 1) <= i + 3) continue;
    path.replace(i, 4, 1, char(std::stoi(path.substr(i + 1, 3), nullptr, 8)));
  }
  return path;
}

// The directories of the process's cgroup and of its ancestors, since all their limits apply.
std::vector<std::string> list_cgroup_directories(const std::string& controller) {
  std::vector<std::string> directories;
  std::ifstream mounts(get_execution_options().system_root + "/proc/self/mountinfo");
  for (std::string line; std::getline(mounts, line);) {
    const bool is_version_2 = line.find(" - cgroup2 ") != std::string::npos;
    const bool is_version_1 = line.find(" - cgroup ") != std::string::npos &&
                              contains_item(line.substr(line.rfind(' ') + 1), controller);
    if (!is_version_1 && !is_version_2) continue;
    std::string skipped;
    std::string mount_root;
    std::string mount_point;
    std::istringstream(line) >> skipped >> skipped >> skipped >> mount_root >> mount_point;
    mount_root = decode_octal_escapes(mount_root);
    mount_point = decode_octal_escapes(mount_point);
    std::string cgroup = read_process_cgroup(is_version_2 ? "" : controller);
    if (mount_root != "/" && cgroup.starts_with(mount_root)) {
      cgroup.erase(0, mount_root.size());
    }
    const std::string mount_directory = get_execution_options().system_root + mount_point;
    for (; cgroup.size() > 1 && cgroup[0] == '/'; cgroup.erase(cgroup.rfind('/'))) {
      directories.push_back(mount_directory + cgroup);
    }
    directories.push_back(mount_directory);
  }
  return directories;
}

// limit - usage + the values of reclaimable_keys in memory.stat. Infinite without a limit.
double get_available_cgroup_bytes(const std::string& directory, const char* limit_file,
                                  const char* usage_file,
                                  std::initializer_list<const char*> reclaimable_keys = {}) {
  const std::string prefix = directory + "/";
  double bytes = read_number(prefix + limit_file, kUnlimited) - read_number(prefix + usage_file, 0);
  for (const char* key : reclaimable_keys) bytes += read_keyed_number(prefix + "memory.stat", key);
  return bytes;
}

// The bytes that remain under the limits on RAM, on swap, and on their total.
struct AvailableBytes {
  double ram = kUnlimited;
  double swap = 0;
  double total = kUnlimited;
};

#ifdef _WIN32
AvailableBytes get_available_system_bytes() {
  MEMORYSTATUSEX status{sizeof(status)};
  if (GlobalMemoryStatusEx(&status) == 0) return {};
  return {.total = double(status.ullAvailPageFile)};
}
#else
AvailableBytes get_available_system_bytes() {
  // Only Linux has meminfo. Elsewhere the limit is the physical memory.
  const double physical_bytes = double(sysconf(_SC_PHYS_PAGES)) * double(sysconf(_SC_PAGESIZE));
  const std::string meminfo_path = get_execution_options().system_root + "/proc/meminfo";
  AvailableBytes available{
      .ram = 1024 * read_keyed_number(meminfo_path, "MemAvailable:", physical_bytes / 1024),
      .swap = 1024 * read_keyed_number(meminfo_path, "SwapFree:")};
  for (const auto& [resource, usage_key] :
       {std::pair{RLIMIT_AS, "VmSize:"}, std::pair{RLIMIT_DATA, "VmData:"}}) {
    rlimit limit{};
    if (getrlimit(resource, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY) continue;
    const double used_bytes = 1024 * read_keyed_number("/proc/self/status", usage_key);
    available.total = std::min(available.total, double(limit.rlim_cur) - used_bytes);
  }
  return available;
}
#endif

}  // namespace

int get_cpu_quota() {
  double cpu_count = std::numeric_limits<int>::max();
  for (const std::string& directory : list_cgroup_directories("cpu")) {
    double quota = 0;
    double period = 0;
    if (!(std::ifstream(directory + "/cpu.max") >> quota >> period)) {
      quota = read_number(directory + "/cpu.cfs_quota_us", 0);
      period = read_number(directory + "/cpu.cfs_period_us", 0);
    }
    if (quota > 0 && period > 0) cpu_count = std::min(cpu_count, std::ceil(quota / period));
  }
  return int(cpu_count);
}

double get_available_bytes() {
  auto [ram, swap, total] = get_available_system_bytes();
  for (const std::string& directory : list_cgroup_directories("memory")) {
    // cgroup v2 limits RAM and swap separately, possibly at different levels of the hierarchy.
    ram = std::min(
        ram, get_available_cgroup_bytes(directory, "memory.max", "memory.current",
                                        {"active_file", "inactive_file", "slab_reclaimable"}));
    swap = std::min(
        swap, get_available_cgroup_bytes(directory, "memory.swap.max", "memory.swap.current"));
    // Under a cgroup v1 limit, swap is not counted as available.
    total = std::min(total, get_available_cgroup_bytes(
                                directory, "memory.limit_in_bytes", "memory.usage_in_bytes",
                                {"total_active_file", "total_inactive_file"}));
  }
  // Swap usage can exceed a limit that was lowered, which does not reduce the available RAM.
  return std::max(std::min(ram + std::max(swap, 0.0), total), 0.0);
}

}  // namespace telm
