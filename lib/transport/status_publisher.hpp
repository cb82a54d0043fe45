#pragma once

#include <optional>
#include <string_view>

#include "base/descriptor.hpp"
#include "protocol/engine.hpp"
#include "transport/scheduling_policy.hpp"
#include "transport/status_record.hpp"
#include "wire/wire.hpp"

namespace ucshim::transport {

/// Keeps an interface's StatusRecord in a memfd, which `ucshim top` opens through /proc/PID/fd. So
/// a reader needs nothing of the process, which may be hung or stopped; the kernel keeps other
/// users out; and the file ends with the process, however that ends.
///
/// It has no timer of its own, and writes nothing while nothing changes. If the memfd cannot be
/// made, the interface works unseen. Call it under the interface's lock.
class StatusPublisher {
public:
    StatusPublisher(protocol::Engine& engine, const wire::Wire& wire, std::string_view transport,
                    std::string_view device);
    StatusPublisher(const StatusPublisher&) = delete;
    StatusPublisher& operator=(const StatusPublisher&) = delete;
    ~StatusPublisher() { withdraw(); }

    /// Publishes what has changed, unless it is too soon. Returns when to call again for the
    /// changes that it has put off, or `never`.
    [[gnu::noinline]] Time update(Time now) noexcept;
    /// Closes the file for good. A forked child does so, lest it be shown as a rank.
    void withdraw() noexcept;

private:
    /// No longer than this, so that the wake-up which parks an interface finds its last change due.
    static constexpr Duration period = SchedulingPolicy::park_after;
    /// Ranking the peers visits every connection, so it is done less often as they grow in number.
    /// A visit that misses the cache takes about 100 ns, which is 0.1% of this.
    static constexpr Duration scan_period_per_connection = std::chrono::microseconds(100);

    void open_file();
    std::uint64_t count_events() const;
    void rank_peers();
    void write(Time now);

    protocol::Engine& engine_;
    const wire::Wire& wire_;
    std::optional<Descriptor> descriptor_;
    StatusFile* file_ = nullptr;
    StatusRecord record_{};
    std::size_t writes_ = 0;
    /// The connection table never shrinks, so its largest size decides what a scan costs.
    std::size_t most_connections_ = 0;
    // `count_events` at the last write and at the last scan.
    std::uint64_t events_written_ = 0;
    std::uint64_t events_scanned_ = 0;
    Time next_write_;
    Time next_scan_;
};

}  // namespace ucshim::transport
