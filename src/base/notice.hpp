// How the library says things: it never prints, it calls back.
#pragma once

#include <functional>
#include <string>

namespace noncegrid {

enum class Severity { debug, info, warning };

using Notify = std::function<void(Severity, const std::string&)>;

}  // namespace noncegrid
