// Nonce spaces as JSON, for checkpoints and the cluster. The reader trusts nothing, and throws InputError.
#pragma once

#include <nlohmann/json_fwd.hpp>
#include <vector>

#include "job/job.hpp"

namespace noncegrid {

nlohmann::json spaces_to_json(const std::vector<NonceSpace>& spaces);
std::vector<NonceSpace> spaces_from_json(const nlohmann::json& json);

}  // namespace noncegrid
