#include "cluster/protocol.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <utility>

#include "cluster/subjects.hpp"
#include "cluster/wire.hpp"
#include "engine/spaces_json.hpp"
#include "verify/hasher.hpp"

namespace noncegrid::cluster {
namespace {

using KindNames = std::array<std::string_view, 3>;
constexpr KindNames kOrderNames{"lease", "cut", "dismissed"};
constexpr KindNames kStatusNames{"ready", "busy", "leaving"};

constexpr std::size_t kLongestRemark = 400;
constexpr std::uint64_t kLargestFirstLease = 1 << 30;
constexpr std::size_t kLongestLinkText = 256;

template <class Kind>
Kind read_kind(const MessageReader& reader, const KindNames& names) {
    const std::string type = reader.text("type", kLongestToken);
    const auto place = std::find(names.begin(), names.end(), type) - names.begin();
    if (place == std::ssize(names)) {
        throw InputError(quote(type) + " is not a type of message for this subject");
    }
    return static_cast<Kind>(place);
}

/// Cuts free text to the length that `read_remark` accepts. The cut may split a UTF-8 character, whose
/// replacement in JSON can be longer, so 8 bytes are left spare.
std::string remark(const std::string& text) {
    return text.substr(0, kLongestRemark - 8);
}

std::string read_remark(const MessageReader& reader, const char* key) {
    return printable(reader.text(key, kLongestRemark));
}

Digest read_digest(const MessageReader& reader, const char* key) {
    return Digest(parse_hex(reader.text(key, 2 * Digest::kMaxBytes)));
}

MessageId read_message_id(MessageReader& reader) {
    const Index id = reader.varint();
    if (id >= kMaxMessages) {
        throw InputError(fmt::format("a job has at most {} messages", kMaxMessages));
    }
    return static_cast<MessageId>(id);
}

Lease read_lease(MessageReader& reader) {
    Lease lease{.messages = {},
                .range = {reader.index("first"), reader.index("last")},
                .filter = {read_digest(reader, "mask"), read_digest(reader, "value")},
                .max_hits = reader.number("max_hits", 1, kMaxReportHits)};
    const nlohmann::json& expected_hashes = reader.field("outlook");
    if (!expected_hashes.is_number() || expected_hashes.get<double>() < 0) {
        throw InputError("\"outlook\" must be a number of hashes");
    }
    lease.expected_hashes = expected_hashes.get<double>();
    do {
        const MessageId id = read_message_id(reader);
        if (lease.messages.size() == kMaxLeaseMessages ||
            (!lease.messages.empty() && id <= lease.messages.back())) {
            throw InputError(fmt::format("a lease names 1 to {} messages, ascending", kMaxLeaseMessages));
        }
        lease.messages.push_back(id);
    } while (!reader.body_is_read());
    return lease;
}

/// Checks only the form. Messages::validate checks that each link fits the job's hash.
std::vector<Link> read_chain(const nlohmann::json& links) {
    if (!links.is_array() || links.size() > kMaxLinks) {
        throw InputError(fmt::format("a chain is a list of at most {} links", kMaxLinks));
    }
    std::vector<Link> chain;
    for (const nlohmann::json& link : links) {
        const auto bytes = [&](const char* key) {
            if (!link.contains(key) || !link[key].is_string() ||
                link[key].get_ref<const std::string&>().size() > 2 * kLongestLinkText) {
                throw InputError(
                    fmt::format("a link's \"{}\" is the hex of at most {} bytes", key, kLongestLinkText));
            }
            return parse_hex(link[key].get<std::string>());
        };
        const auto size = [&](const char* key) {
            if (!link.contains(key) || !link[key].is_number_unsigned() || link[key] > Digest::kMaxBytes) {
                throw InputError(fmt::format("a link's \"{}\" is a number up to {}", key, Digest::kMaxBytes));
            }
            return link[key].get<std::size_t>();
        };
        chain.push_back({bytes("before"), size("offset"), size("length"), bytes("after")});
    }
    return chain;
}

}  // namespace

Bytes encode(const Announcement& announcement) {
    if (announcement.ended) {
        return frame_message({{"type", "ended"}});
    }
    return frame_message({{"type", "running"},
                          {"job_bytes", announcement.job_bytes},
                          {"job_sha256", announcement.job_sha256}});
}

Announcement decode_announcement(ByteView message) {
    const MessageReader reader(message);
    if (reader.field("type") == "ended") {
        return {.ended = true};
    }
    return {false, reader.number("job_bytes", 1, kMaxJobBytes), reader.text("job_sha256", 64)};
}

Announcement announce(ByteView encoded_job) {
    return {false, encoded_job.size(), openssl_hash(HashKind::sha256, encoded_job).hex()};
}

Bytes encode(const Order& order) {
    nlohmann::json header{{"type", kOrderNames[static_cast<std::size_t>(order.kind)]},
                          {"ticket", order.ticket}};
    Bytes body;
    if (order.kind == Order::Kind::dismissed) {
        header["reason"] = remark(order.reason);
    } else if (order.kind == Order::Kind::lease) {
        const Lease& lease = order.lease;
        header["first"] = to_decimal(lease.range.first);
        header["last"] = to_decimal(lease.range.last);
        header["mask"] = lease.filter.mask.hex();
        header["value"] = lease.filter.value.hex();
        header["max_hits"] = lease.max_hits;
        // JSON has no infinity.
        header["outlook"] = std::clamp(lease.expected_hashes, 0.0, 1e300);
        for (const MessageId id : lease.messages) {
            append_varint(body, id);
        }
    }
    return frame_message(std::move(header), body);
}

Order decode_order(ByteView message) {
    MessageReader reader(message);
    Order order{read_kind<Order::Kind>(reader, kOrderNames), reader.text("ticket", kLongestToken)};
    if (order.kind == Order::Kind::dismissed) {
        order.reason = read_remark(reader, "reason");
    } else if (order.kind == Order::Kind::lease) {
        order.lease = read_lease(reader);
    }
    return order;
}

void require_lease_fits(const Lease& lease, const Messages& messages) {
    for (const MessageId id : lease.messages) {
        if (id >= messages.prefixes.size()) {
            throw InputError("the lease names a message that the job does not have");
        }
        if (lease.range.first > lease.range.last || lease.range.last > messages.space(id).last_index()) {
            throw InputError("the lease's range is empty or beyond the nonce space");
        }
    }
    const Filter& filter = lease.filter;
    const std::size_t size = traits(messages.hash).digest_bytes();
    if (filter.mask.size() != size || filter.value.size() != size || !filter.passes(filter.value)) {
        throw InputError("the lease's filter does not fit the hash");
    }
}

Bytes encode(const Status& status) {
    nlohmann::json header{{"type", kStatusNames[static_cast<std::size_t>(status.kind)]}};
    if (status.kind == Status::Kind::ready) {
        header["engine"] = remark(status.engine);
        header["first_lease"] = std::clamp<std::uint64_t>(status.first_lease, 1, kLargestFirstLease);
    } else {
        header["ticket"] = status.ticket;
    }
    if (status.kind == Status::Kind::leaving) {
        header["reason"] = remark(status.reason);
    }
    return frame_message(std::move(header));
}

Status decode_status(ByteView message) {
    const MessageReader reader(message);
    Status status{read_kind<Status::Kind>(reader, kStatusNames)};
    if (status.kind == Status::Kind::ready) {
        status.engine = read_remark(reader, "engine");
        status.first_lease = reader.number("first_lease", 1, kLargestFirstLease);
    } else {
        status.ticket = reader.text("ticket", kLongestToken);
    }
    if (status.kind == Status::Kind::leaving) {
        status.reason = read_remark(reader, "reason");
    }
    return status;
}

Bytes encode(const Report& report) {
    Bytes body;
    Index previous = 0;
    for (const Hit& hit : report.scan.hits) {
        append_varint(body, hit.index - std::exchange(previous, hit.index));
        append_varint(body, hit.message);
    }
    return frame_message(
        {{"type", "report"}, {"ticket", report.ticket}, {"covered", to_decimal(report.scan.covered)}}, body);
}

Report decode_report(ByteView message) {
    MessageReader reader(message);
    Report report{reader.text("ticket", kLongestToken), {reader.index("covered"), {}}};
    // Each hit's index is stored as its distance from the one before: 100, 130, 131 are sent as 100, 30, 1. A
    // sum that overflows leaves the hits out of order, which the engine's own checks catch.
    for (Index index = 0; !reader.body_is_read();) {
        if (report.scan.hits.size() == kMaxReportHits) {
            throw InputError(fmt::format("a report holds at most {} hits", kMaxReportHits));
        }
        index += reader.varint();
        report.scan.hits.push_back({index, read_message_id(reader)});
    }
    return report;
}

Bytes encode(const Messages& messages) {
    nlohmann::json header{
        {"type", "job"}, {"hash", traits(messages.hash).name}, {"spaces", spaces_to_json(messages.spaces)}};
    for (const Link& link : messages.chain) {
        header["chain"].push_back({{"before", to_hex(link.before)},
                                   {"offset", link.offset},
                                   {"length", link.length},
                                   {"after", to_hex(link.after)}});
    }
    Bytes job = frame_message(std::move(header));
    const auto append_sized = [&](ByteView bytes) {
        append_varint(job, bytes.size());
        if (job.size() + bytes.size() > kMaxJobBytes) {
            throw InputError(fmt::format("a cluster's job has at most {} MiB", kMaxJobBytes >> 20));
        }
        job.append(bytes);
    };
    append_sized(messages.suffix);
    std::for_each(messages.prefixes.begin(), messages.prefixes.end(), append_sized);
    return job;
}

Messages decode_job(ByteView message) {
    MessageReader reader(message);
    Messages messages{.hash = parse_hash_kind(reader.text("hash", kLongestToken)),
                      .suffix = Bytes(reader.sized_bytes()),
                      .spaces = spaces_from_json(reader.field("spaces")),
                      .chain = reader.has("chain") ? read_chain(reader.field("chain")) : std::vector<Link>()};
    // One too many is enough for `validate` to refuse.
    while (!reader.body_is_read() && messages.prefixes.size() <= kMaxMessages) {
        messages.prefixes.emplace_back(reader.sized_bytes());
    }
    messages.validate();
    return messages;
}

}  // namespace noncegrid::cluster
