#include "cluster/team.hpp"

#include <gmock/gmock.h>

#include <atomic>
#include <numeric>

#include "tests/cluster/rig.hpp"
#include "tests/support/exact_hits.hpp"

namespace noncegrid::cluster {
namespace {

/// A long suffix makes each hash count as much work, so that small leases are cut into many pieces.
std::shared_ptr<const Messages> costly_messages(std::size_t count) {
    Messages messages{
        HashKind::sha256, {}, Bytes(30000, 's'), {NonceSpace::counter(Alphabet::named("digits"))}};
    for (std::size_t i = 0; i < count; ++i) {
        messages.prefixes.push_back(std::to_string(i) + ":");
    }
    return std::make_shared<const Messages>(std::move(messages));
}

Lease lease_of(std::size_t messages, Range range) {
    Lease lease{std::vector<MessageId>(messages), range, test::leading_zeros(HashKind::sha256, 2)};
    std::iota(lease.messages.begin(), lease.messages.end(), 0);
    return lease;
}

TEST(Team, CoversALeaseOnceInSeveralPiecesByIndexOrByMessage) {
    for (const Lease& lease : {lease_of(1, {kMaxIndex - 899, kMaxIndex}), lease_of(450, {7, 8})}) {
        std::atomic<std::size_t> hashes = 0;
        std::atomic<int> pieces = 0;
        const auto member = rig::backend_of([&](const auto& messages, const Lease& piece, const auto& stop) {
            hashes += static_cast<std::size_t>(piece.range.size()) * piece.messages.size();
            ++pieces;
            return rig::honest_scan(messages, piece, stop);
        });
        const auto messages = costly_messages(lease.messages.size());
        const ScanReport report = Team({member, member, member}).scan(messages, lease, {});
        EXPECT_TRUE(report.covered == lease.range.size());
        EXPECT_EQ(report.hits, test::openssl_hits(*messages, lease));
        EXPECT_EQ(hashes, 900U);
        EXPECT_GE(pieces, 3);
    }
}

TEST(Team, ReportsExactlyAFirstPartWhereverMembersStopShort) {
    std::mt19937_64 random(3);
    int partial_reports = 0;
    for (int round = 0; round < 16; ++round) {
        Lease lease = round % 2 == 0 ? lease_of(2, {100, 399}) : lease_of(60, {100, 109});
        lease.max_hits = 60 + random() % 200;
        const Index wall = lease.range.first + random() % (lease.range.size() + 2);
        const auto member = rig::backend_of([&](const auto& messages, Lease piece, const auto& stop) {
            if (piece.range.contains(wall) && piece.messages.back() == lease.messages.back()) {
                piece.range.last = wall - 1;
            }
            return piece.range.last < piece.range.first ? ScanReport()
                                                        : rig::honest_scan(messages, piece, stop);
        });
        const auto messages = costly_messages(lease.messages.size());
        const ScanReport report = Team({member, member, member}).scan(messages, lease, {});

        EXPECT_TRUE(lease.range.first + report.covered <= wall);
        EXPECT_LE(report.hits.size(), lease.max_hits);
        Lease covered = lease;
        covered.range = lease.range.head(report.covered);
        EXPECT_EQ(report.hits,
                  report.covered == 0 ? std::vector<Hit>() : test::openssl_hits(*messages, covered));
        partial_reports += report.covered != 0 && report.covered < lease.range.size() ? 1 : 0;
    }
    EXPECT_GE(partial_reports, 8);
}

TEST(Team, PassesOnAMembersFailure) {
    const auto failing = rig::backend_of([](const auto&, const auto&, const auto&) -> ScanReport {
        throw ResourceError("the GPU fell off the bus");
    });
    Team team({failing, failing});
    EXPECT_THROW(team.scan(costly_messages(1), lease_of(1, {0, 99}), {}), ResourceError);
}

}  // namespace
}  // namespace noncegrid::cluster
