#include "mining/stratum_messages.hpp"

#include <algorithm>

#include "mining/difficulty.hpp"
#include "mining/json_fields.hpp"
#include "mining/line_connection.hpp"
#include "mining/server.hpp"

namespace noncegrid::mining {
namespace {

/// How far a share's time may be past its job's. This is ckpool's limit.
constexpr std::uint32_t kMostSecondsRolled = 7000;
constexpr int kStaleShareCode = 21;
constexpr double kLongestRedirectWait = 600;

/// A pool writes the previous hash with the bytes of each 32-bit word reversed: 01020304 05060708 stands for
/// the header's bytes 04030201 08070605.
Bytes with_words_reversed(Bytes bytes) {
    for (auto word = bytes.begin(); word != bytes.end(); word += 4) {
        std::reverse(word, word + 4);
    }
    return bytes;
}

/// Pools give some numbers as text.
double number_or_digits(const JsonField& field) {
    if (field.json().is_number()) {
        return field.json().get<double>();
    }
    const std::string& digits = field.text(9);
    if (digits.empty() || digits.find_first_not_of("0123456789") != std::string::npos) {
        field.refuse("a number");
    }
    return std::stoi(digits);
}

}  // namespace

PoolJob read_job(const JsonField& params, double difficulty, const Extranonce& extranonce) {
    PoolJob job{params.at(0, "job").text(kMaxJobNameBytes),
                {.header = {.version = params.at(5, "version").hex32(),
                            .previous = with_words_reversed(params.at(1, "prevhash").hex(32, 32)),
                            .time = params.at(7, "ntime").hex32(),
                            .bits = params.at(6, "nbits").hex32()},
                 .coinbase_front = params.at(2, "coinb1").hex(0, kMaxPoolLineBytes),
                 .coinbase_back = params.at(3, "coinb2").hex(0, kMaxPoolLineBytes),
                 .target = share_target(difficulty)},
                extranonce,
                params.at(8, "clean_jobs").is_true()};
    job.work.latest_time = later_time(job.work.header.time, kMostSecondsRolled);
    for (const JsonField& branch : params.at(4, "branches").items(kMaxBranches)) {
        job.work.branches.push_back(branch.hex(32, 32));
    }
    return job;
}

double read_difficulty(const JsonField& params) {
    const JsonField field = params.at(0, "difficulty");
    if (!field.json().is_number() || field.json().get<double>() <= 0) {
        field.refuse("a number above zero");
    }
    return field.json().get<double>();
}

Redirect read_redirect(const JsonField& params) {
    Redirect redirect;
    if (const JsonField port = params.at(1, "port")) {
        const double number = number_or_digits(port);
        if (number < 0 || number > 65535) {
            port.refuse("from 0 to 65535");
        }
        redirect.port = number >= 1 ? std::optional(static_cast<std::uint16_t>(number)) : std::nullopt;
    }
    if (const JsonField wait = params.at(2, "wait")) {
        redirect.wait = Seconds(std::clamp(number_or_digits(wait), 0.0, kLongestRedirectWait));
    }
    return redirect;
}

Extranonce read_extranonce(const JsonField& list, std::size_t place) {
    return {list.at(place, "extranonce1").hex(0, kMaxExtranonceBytes),
            list.at(place + 1, "extranonce2 size").number(kMaxExtranonceBytes)};
}

std::string read_refusal(const JsonField& reply, std::string_view password) {
    const JsonField error = reply["error"];
    for (const JsonField& place : {error.at(1, "text"), error["message"], error, reply["reject-reason"]}) {
        if (place.json().is_string()) {
            return server_text(place.json().get<std::string>(), password);
        }
    }
    return error ? server_text(json_line(error.json()), password) : "no reason is given";
}

bool is_stale_refusal(const JsonField& reply, std::string_view reason) {
    const JsonField error = reply["error"];
    const std::string words = lower_case(reason);
    return error.at(0, "code").json() == kStaleShareCode || error["code"].json() == kStaleShareCode ||
           words.find("stale") != std::string::npos || words.find("job not found") != std::string::npos;
}

}  // namespace noncegrid::mining
