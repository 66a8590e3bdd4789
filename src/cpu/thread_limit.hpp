// The CPU quota that a container or service manager has set.
#pragma once

#include <optional>
#include <string>

namespace noncegrid {

/// The tightest quota on this process's cgroups (v1 or v2) and their parents, in CPUs, rounded up. `root`
/// goes in front of /proc and /sys. Files that are missing or malformed set no quota.
std::optional<unsigned> cgroup_cpu_quota(const std::string& root = "");

}  // namespace noncegrid
