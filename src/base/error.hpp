// The errors that reach a user, one class for each exit status.
#pragma once

#include <stdexcept>
#include <string>
#include <string_view>

namespace noncegrid {

class Error : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// Bad usage or input: exit status 2.
class InputError : public Error {
public:
    using Error::Error;
};

/// A device, disk or network failure: exit status 3.
class ResourceError : public Error {
public:
    using Error::Error;
};

/// Runs `read`, and puts `source` (an option or a file) in front of any InputError that it throws: "the range
/// is empty" becomes "--count: the range is empty".
template <class Read>
auto naming(std::string_view source, Read&& read) {
    try {
        return read();
    } catch (const InputError& error) {
        throw InputError(std::string(source) + ": " + error.what());
    }
}

}  // namespace noncegrid
