// A search's progress in a file. docs/formats.md describes the format.
#pragma once

#include <optional>
#include <string>

#include "base/file_lock.hpp"
#include "engine/checkpoint_format.hpp"

namespace noncegrid {

/// Takes no lock, so its search may be running. Throws InputError.
StoredSearch read_checkpoint(const std::string& path);

/// A file that is refused, with an InputError, is left as it is.
class Checkpoint {
public:
    /// Locks the file for as long as this lives, and reads it if it exists.
    explicit Checkpoint(const std::string& path);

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
    /// Unset if there was no file.
    std::optional<StoredSearch> earlier_;
    /// The part of the file that is the same in every save.
    std::string description_;
};

}  // namespace noncegrid
