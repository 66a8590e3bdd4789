// A search's progress in a file. docs/formats.md describes the format.
#pragma once

#include <memory>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>

#include "base/file_lock.hpp"
#include "engine/request.hpp"

namespace noncegrid {

/// A file that is refused, with an InputError, is left as it is.
class Checkpoint {
public:
    /// Locks the file for as long as this lives, and reads it if it exists.
    explicit Checkpoint(const std::string& path);
    ~Checkpoint();

    /// The puzzle's own notes from the earlier run, or nothing.
    std::string memo() const;

    /// Gives a job with a free length the layout of the earlier run, which another release may have chosen.
    void restore_layout(Job& job) const;

    /// Ties the file to this search, and returns the earlier progress if there is any.
    std::optional<SavedState> attach(const Request& request, const std::string& memo);

    /// After `attach`. Throws ResourceError, and then the last good file is still in place.
    void save(const SavedState& state) const;

private:
    std::string path_;
    FileLock lock_;
    /// Null if there was no file.
    std::unique_ptr<nlohmann::json> earlier_;
    /// The part of the file that is the same in every save.
    std::string description_;
};

}  // namespace noncegrid
