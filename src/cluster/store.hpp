// What one search keeps in JetStream, the NATS server's storage: its job, and the reports that its controller
// has yet to read. The controller and the workers have copies, so whatever the server loses can be put back.
#pragma once

#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "cluster/connection.hpp"
#include "cluster/protocol.hpp"

struct __jsCtx;

namespace noncegrid::cluster {

/// The controller's side. It removes what it stored when it is destroyed.
class SearchStore {
public:
    /// Stores nothing yet.
    SearchStore(const Connection& connection, std::string search, Bytes encoded_job);
    ~SearchStore();

    /// Puts in place whatever is missing. Throws ServerUnreachable, or a ResourceError if the server refuses.
    void restore(const std::stop_token& stop);
    /// Removes what other searches left when their controllers were killed.
    void sweep();

private:
    /// A consumer is JetStream's reader of one search's reports. It is deserted if no controller is listening
    /// to it.
    enum class Consumer { missing, deserted, in_use, unknown };

    void add_streams();
    void add_consumer();
    Consumer consumer_of(const std::string& search);
    /// The subjects of the job stream that match `filter`; nothing if there is no such stream.
    std::optional<std::vector<std::string>> stored_chunks(const std::string& filter);
    void remove(const std::string& search);

    const Connection& connection_;
    std::string search_;
    Bytes job_;
    std::unique_ptr<__jsCtx, void (*)(__jsCtx*)> jetstream_;
};

/// The worker's side. Returns nothing if a chunk can't be fetched just now, so try again. Throws InputError
/// if the job is not the one announced, or not valid.
std::optional<Messages> fetch_job(const Connection& connection, const std::string& search,
                                  const Announcement& announcement, const std::stop_token& stop);

}  // namespace noncegrid::cluster
