// The names that a cluster uses on the server. They are the same in every version of the messages.
#pragma once

#include <string>
#include <string_view>

namespace noncegrid::cluster {

inline constexpr const char* kJobStream = "NONCEGRID_JOBS";
inline constexpr const char* kReportStream = "NONCEGRID_REPORTS";

inline constexpr std::size_t kLongestToken = 64;

/// Whether `text` is 1 to 64 letters, digits, hyphens and underscores: one part of a subject, and no
/// wildcard.
bool is_token(std::string_view text);
/// `text` cut and cleaned to be one.
std::string to_token(std::string_view text);
/// The hex digits of `bytes` secret random bytes.
std::string random_token(std::size_t bytes);

/// The parts are tokens, or wildcards where a subject is for subscribing or for a permission.
namespace subject {

/// A worker is "LOGIN.INSTANCE", so that the server can hold each login to its own subjects.
std::string worker_of(std::string_view login, std::string_view instance);

// From the controller.
std::string announcement(std::string_view search);
std::string order(std::string_view worker, std::string_view search);
std::string job_chunk(std::string_view search, std::string_view chunk);

// From a worker.
std::string status(std::string_view worker, std::string_view search);
std::string report(std::string_view worker, std::string_view search);
std::string fetch_job_chunk(std::string_view search, std::string_view chunk);

// From the server.
std::string stored_reports(std::string_view search);
std::string inbox(std::string_view worker);

/// The last token: the search of an announcement or an order.
std::string search_in(std::string_view subject);
/// The worker of a status or a report; empty if that is not two tokens.
std::string worker_in(std::string_view subject);

}  // namespace subject
}  // namespace noncegrid::cluster
