// Runs one search for a command, stopping on SIGINT and SIGTERM.
#pragma once

#include <memory>

#include "engine/controller.hpp"

namespace noncegrid::cli {

/// A controller whose threads are not waited for beyond `patience`: one of them may be seconds into a
/// compilation.
class SearchRun {
public:
    SearchRun(Request request, Observer observer, Seconds patience = Seconds(0));
    SearchRun(const SearchRun&) = delete;
    SearchRun& operator=(const SearchRun&) = delete;
    ~SearchRun();

    Controller* operator->() const { return controller_.get(); }

private:
    std::unique_ptr<Controller> controller_;
    Seconds patience_;
};

}  // namespace noncegrid::cli
