#include "mining/stratum.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "mining/json_fields.hpp"
#include "mining/line_connection.hpp"

namespace noncegrid::mining {
namespace {

/// The ids of our requests. The first share has the id kFirstShare, and each later one the next number.
enum RequestId : std::uint64_t {
    kConfigure = 1,
    kSubscribe,
    kAuthorize,
    kExtranonceSubscribe,
    kSuggest,
    kFirstShare
};

constexpr const char* kAgent = "noncegrid/" NONCEGRID_VERSION;
constexpr unsigned kMostWarnings = 20;

}  // namespace

Stratum::Stratum(PoolOptions options, FeedEvents events, std::function<void(std::string_view)> send)
    : options_(std::move(options)), events_(std::move(events)), send_(std::move(send)) {}

void Stratum::request(std::uint64_t id, std::string_view method, std::string_view params) {
    events_.notify(Severity::debug,
                   fmt::format("to the pool: {} {}", method, id == kAuthorize ? "" : shown(params)));
    send_(fmt::format(R"({{"id":{},"method":"{}","params":{}}})", id, method, params));
}

void Stratum::warn(const std::string& text) {
    link_.warnings = std::min(link_.warnings + 1, kMostWarnings + 1);
    events_.notify(
        link_.warnings > kMostWarnings ? Severity::debug : Severity::warning,
        link_.warnings == kMostWarnings ? text + "; --log-level debug shows any more of these" : text);
}

void Stratum::open() {
    // We don't wait for the answer to this, because some pools never answer a method that they don't know.
    if (options_.version_mask != 0) {
        request(
            kConfigure, "mining.configure",
            fmt::format(
                R"([["version-rolling"],{{"version-rolling.mask":"{:08x}","version-rolling.min-bit-count":2}}])",
                options_.version_mask));
    }
    request(kSubscribe, "mining.subscribe", json_line(Json::array({kAgent})));
}

std::size_t Stratum::close() {
    ++epoch_;
    events_.on_work(std::nullopt);
    return std::exchange(link_, {}).unanswered.size();
}

std::optional<Redirect> Stratum::receive(std::optional<std::string_view> line) {
    try {
        if (!line) {
            throw InputError(fmt::format("it is over the limit of {} MiB", kMaxPoolLineBytes >> 20));
        }
        if (trim(*line).empty()) {
            return std::nullopt;
        }
        const Json object = parse_json_object(*line);
        // JSON can spell a password in many ways. The object is written out again, so that it has the
        // spelling that `shown` hides.
        events_.notify(Severity::debug, "from the pool: " + shown(json_line(object)));
        const JsonField message(object, "the line");
        if (message["method"]) {
            return obey(message);
        }
        take_reply(message);
    } catch (const InputError& error) {
        warn(std::string("a line from the pool is skipped: ") + error.what());
    }
    return std::nullopt;
}

std::optional<Redirect> Stratum::obey(const JsonField& message) {
    const std::string& method = message["method"].text(100);
    const JsonField params = message["params"];
    const auto answer = [&](const Json& result, const Json& error) {
        send_(json_line({{"id", message["id"].json()}, {"result", result}, {"error", error}}));
    };
    if (method == "mining.notify") {
        take_job(params);
    } else if (method == "mining.set_difficulty") {
        link_.difficulty = read_difficulty(params);
    } else if (method == "mining.set_extranonce") {
        link_.extranonce = read_extranonce(params, 0);
    } else if (method == "mining.set_version_mask") {
        set_version_mask(params.at(0, "version mask").hex32());
    } else if (method == "mining.ping") {
        signs_of_life_ += link_.is_logged_in && !link_.is_waiting_for_answers ? 1 : 0;
        answer("pong", nullptr);
    } else if (method == "client.get_version") {
        answer(kAgent, nullptr);
    } else if (method == "client.show_message") {
        events_.notify(Severity::info,
                       "the pool says: " + shown(params.at(0, "message").text(kMaxPoolLineBytes)));
    } else if (method == "client.reconnect") {
        return take_redirect(params);
    } else {
        if (message["id"]) {
            answer(nullptr, Json::array({20, "Unknown method", nullptr}));
        }
        throw InputError("its method " + shown(method) + " is unknown");
    }
    return std::nullopt;
}

std::optional<Redirect> Stratum::take_redirect(const JsonField& params) {
    // Only the same host is allowed. Otherwise anyone who can slip one line into the connection could send
    // the miner to a pool of their own, for good.
    if (const JsonField host = params.at(0, "host");
        host && !host.text(255).empty() && lower_case(host.text(255)) != options_.server.url.host) {
        warn("the pool asks to reconnect to another host, " + shown(host.text(255)) + ", which is refused");
        return std::nullopt;
    }
    return read_redirect(params);
}

void Stratum::take_job(const JsonField& params) {
    link_.job = read_job(params, link_.difficulty, link_.extranonce);
    epoch_ += link_.job->ends_earlier_jobs ? 1 : 0;
    offer();
}

void Stratum::set_version_mask(std::uint32_t granted) {
    if (const std::uint32_t mask = granted & options_.version_mask;
        std::exchange(link_.version_mask, mask) != mask) {
        offer();
    }
}

void Stratum::offer() {
    if (!link_.is_logged_in || !link_.job || link_.is_waiting_for_answers) {
        return;
    }
    const Extranonce& extranonce = link_.job->extranonce;
    Work work = link_.job->work;
    work.coinbase_front += extranonce.first;
    work.extranonce_bytes = extranonce.second_bytes;
    // Pools join a share's version bits to the job's by replacing, by OR or by XOR. These agree only while
    // the job sets no bit under the mask, so any other job is not rolled.
    work.version_mask = (work.header.version & link_.version_mask) == 0 ? link_.version_mask : 0;
    work.deliver = [this, epoch = epoch_, name = link_.job->name,
                    mask = work.version_mask](const Find& find) {
        // If the pool has narrowed its mask since, a find that uses a withdrawn bit can't be sent.
        if (epoch == epoch_ && (find.header.version & mask & ~link_.version_mask) == 0) {
            submit(name, mask & link_.version_mask, find);
        }
    };
    ++signs_of_life_;
    events_.on_work(std::move(work));
}

void Stratum::submit(const std::string& job, std::uint32_t version_mask, const Find& find) {
    // Mining pauses at kMostUnansweredShares, but shares found by then still arrive here. They are sent up to
    // this second limit, which is reached only if nearly every hash is a share.
    if (link_.unanswered.size() >= 4 * kMostUnansweredShares) {
        return;
    }
    const auto hex32 = [](std::uint32_t number) { return fmt::format("{:08x}", number); };
    Json params = Json::array({options_.server.user, job, to_hex(find.extranonce), hex32(find.header.time),
                               hex32(find.header.nonce)});
    if (version_mask != 0) {
        params.push_back(hex32(find.header.version & version_mask));
    }
    const std::uint64_t id = kFirstShare + shares_sent_++;
    // The copy leaves out the coinbase, which may be large and is not shown for a share.
    link_.unanswered[id] = {.find = {.header = find.header, .hash = find.hash, .target = find.target},
                            .job = shown(job)};
    request(id, "mining.submit", json_line(params));
    if (link_.unanswered.size() >= kMostUnansweredShares &&
        !std::exchange(link_.is_waiting_for_answers, true)) {
        warn(fmt::format(
            "waiting for the pool to answer {} shares; its difficulty is too low for this machine",
            link_.unanswered.size()));
        events_.on_work(std::nullopt);
    }
}

void Stratum::take_reply(const JsonField& message) {
    const std::uint64_t id = message["id"].number(~std::uint64_t{0});
    const JsonField result = message["result"];
    if (id == kConfigure) {
        set_version_mask(result["version-rolling"].is_true() ? result["version-rolling.mask"].hex32() : 0);
        if (link_.version_mask == 0) {
            warn("the pool does not allow version rolling, so --roll-version has no effect");
        }
    } else if (id == kSubscribe && !link_.is_subscribed) {
        take_subscription(message);
    } else if (id == kAuthorize && link_.is_subscribed && !link_.is_logged_in) {
        take_login(message);
    } else if (id >= kFirstShare) {
        take_share_reply(id, message);
    }
}

void Stratum::take_subscription(const JsonField& message) {
    const JsonField result = message["result"];
    if (!result.json().is_array()) {
        throw UselessConnection("it refused the subscription: " +
                                read_refusal(message, options_.server.password));
    }
    try {
        link_.extranonce = read_extranonce(result, 1);
    } catch (const InputError& error) {
        throw UselessConnection(std::string("in its subscription, ") + error.what());
    }
    link_.is_subscribed = true;
    if (link_.job) {
        link_.job->extranonce = link_.extranonce;
    }
    request(kAuthorize, "mining.authorize",
            json_line(Json::array({options_.server.user, options_.server.password})));
}

void Stratum::take_login(const JsonField& message) {
    if (!message["result"].is_true()) {
        throw ResourceError(fmt::format("the pool at {} refused the login: {}", options_.server.url.place(),
                                        read_refusal(message, options_.server.password)));
    }
    link_.is_logged_in = true;
    ++signs_of_life_;
    request(kExtranonceSubscribe, "mining.extranonce.subscribe", "[]");
    if (options_.suggested_difficulty) {
        request(kSuggest, "mining.suggest_difficulty", fmt::format("[{}]", *options_.suggested_difficulty));
    }
    offer();
}

void Stratum::take_share_reply(std::uint64_t id, const JsonField& message) {
    auto share = link_.unanswered.extract(id);
    if (!share) {
        throw InputError("it answers nothing that was asked");
    }
    Result& result = share.mapped();
    if (!message["result"].is_true()) {
        result.reason = read_refusal(message, options_.server.password);
        result.answer =
            is_stale_refusal(message, result.reason) ? Result::Answer::stale : Result::Answer::rejected;
    }
    ++signs_of_life_;
    events_.on_result(result);
    if (link_.is_waiting_for_answers && link_.unanswered.size() <= kMostUnansweredShares / 2) {
        link_.is_waiting_for_answers = false;
        offer();
    }
}

}  // namespace noncegrid::mining
