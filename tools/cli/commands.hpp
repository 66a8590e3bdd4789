// The commands of the noncegrid executable.
#pragma once

#include "tools/cli/arguments.hpp"

namespace noncegrid::cli {

Command root_command();

Command search_command();
Command verify_command();
Command plan_command();
Command bench_command();
Command devices_command();
Command grind_command();
Command hash_command();
Command worker_command();
Command cluster_command();
Command manual_command();

Command plan_launch_command();
std::vector<Command> bench_experiment_commands();

}  // namespace noncegrid::cli
