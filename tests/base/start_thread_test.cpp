#include "base/start_thread.hpp"

#include <gtest/gtest.h>

namespace noncegrid::test {
namespace {

bool is_blocked(int signal) {
    sigset_t mask;
    pthread_sigmask(SIG_BLOCK, nullptr, &mask);
    return sigismember(&mask, signal) == 1;
}

TEST(StartThread, LeavesSignalsToTheCallersThreads) {
    start_thread([] {
        EXPECT_TRUE(is_blocked(SIGTERM));
        EXPECT_FALSE(is_blocked(SIGSEGV));
    }).join();
    EXPECT_FALSE(is_blocked(SIGTERM));
}

}  // namespace
}  // namespace noncegrid::test
