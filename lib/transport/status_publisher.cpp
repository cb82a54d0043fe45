#include "transport/status_publisher.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include <algorithm>
#include <boost/container/static_vector.hpp>
#include <tuple>

#include "base/log.hpp"
#include "base/text.hpp"

namespace ucshim::transport {
namespace {

/// The peers in the worst state, worst first, each by its worst connection.
class WorstPeers {
public:
    struct Entry {
        const protocol::Peer* peer;
        bool has_failed;
        protocol::Connection::Statistics statistics;

        auto badness() const { return std::tuple(has_failed, statistics.silence, statistics.rtt); }
    };

    void add(const Entry& entry) {
        const bool is_full = entries_.size() == entries_.capacity();
        if (is_full && entry.badness() <= entries_.back().badness()) {
            return;
        }
        if (const auto same = std::ranges::find(entries_, entry.peer, &Entry::peer);
            same != entries_.end()) {
            if (entry.badness() <= same->badness()) {
                return;
            }
            entries_.erase(same);
        } else if (is_full) {
            entries_.pop_back();
        }
        entries_.insert(
            std::ranges::upper_bound(entries_, entry.badness(), std::greater(), &Entry::badness),
            entry);
    }

    const auto& entries() const { return entries_; }

private:
    boost::container::static_vector<Entry, std::tuple_size_v<decltype(StatusRecord::peers)>>
        entries_;
};

}  // namespace

StatusPublisher::StatusPublisher(protocol::Engine& engine, const wire::Wire& wire,
                                 std::string_view transport, std::string_view device)
    : engine_(engine), wire_(wire) {
    record_.version = StatusRecord::current_version;
    copy_text(record_.transport, transport);
    copy_text(record_.device, device);
    if (const auto opened = attempt([this] { open_file(); })) {
        write(Clock::now());
    } else {
        log::diag("`ucshim top` will not show {}/{}: {}", transport, device,
                  opened.error().message);
    }
}

void StatusPublisher::open_file() {
    // The limit on file sizes applies to a memfd too, and to pass it raises SIGXFSZ.
    if (rlimit limit{}; getrlimit(RLIMIT_FSIZE, &limit) != 0 || limit.rlim_cur < sizeof *file_) {
        fail(UCS_ERR_EXCEEDS_LIMIT, "the limit on file sizes (ulimit -f) is too low");
    }
    Descriptor file(memfd_create(StatusRecord::file_name, MFD_CLOEXEC | MFD_ALLOW_SEALING),
                    "memfd_create");
    check_errno(fchmod(file.get(), S_IRUSR), "fchmod");
    check_errno(ftruncate(file.get(), sizeof *file_), "ftruncate");
    // If anyone truncated the file, our next write would raise SIGBUS.
    check_errno(fcntl(file.get(), F_ADD_SEALS, F_SEAL_SHRINK), "fcntl");
    void* const memory =
        mmap(nullptr, sizeof *file_, PROT_READ | PROT_WRITE, MAP_SHARED, file.get(), 0);
    check_errno(memory == MAP_FAILED ? -1 : 0, "mmap");
    file_ = static_cast<StatusFile*>(memory);
    descriptor_.emplace(std::move(file));
}

void StatusPublisher::withdraw() noexcept {
    if (file_ != nullptr) {
        munmap(std::exchange(file_, nullptr), sizeof(StatusFile));
        descriptor_.reset();
    }
}

Time StatusPublisher::update(Time now) noexcept {
    const std::uint64_t events = count_events();
    if (file_ == nullptr || events == events_scanned_) {
        return never;
    }
    const bool scans = now >= next_scan_;
    if (scans) {
        // Without memory for their names, the peers stay as they were.
        std::ignore = attempt([this] { rank_peers(); });
        events_scanned_ = events;
        most_connections_ = std::max(most_connections_, engine_.connections().size());
        next_scan_ = now + std::max(period, static_cast<Duration::rep>(most_connections_) *
                                                scan_period_per_connection);
    }
    if (scans || (events != events_written_ && now >= next_write_)) {
        write(now);
        events_written_ = events;
        next_write_ = now + period;
    }
    return scans ? never : std::min(next_scan_, events == events_written_ ? never : next_write_);
}

/// Any number that moves whenever the record would. A silent peer moves it by the probes it gets.
std::uint64_t StatusPublisher::count_events() const {
    const protocol::Counters& counters = engine_.counters();
    const std::uint64_t traffic = counters.messages + counters.datagrams + counters.received;
    // Shifted, so that a connection that ends cannot cancel out a datagram.
    return (traffic << 24U) + engine_.connections().size() + (engine_.resources_in_use() << 12U);
}

void StatusPublisher::rank_peers() {
    const Duration unmeasured = protocol::RttEstimator().estimate();
    WorstPeers worst;
    engine_.connections().for_each([&](const protocol::Connection& connection) {
        if (connection.peer() != nullptr) {
            WorstPeers::Entry entry{connection.peer(), connection.has_failed(),
                                    connection.statistics()};
            if (entry.statistics.rtt == unmeasured) {
                entry.statistics.rtt = {};
            }
            worst.add(entry);
        }
    });
    decltype(record_.peers) peers{};
    std::ranges::transform(worst.entries(), peers.begin(), [](const WorstPeers::Entry& entry) {
        StatusRecord::Peer peer{.rtt = entry.statistics.rtt,
                                .silence = entry.statistics.silence,
                                .cwnd = entry.statistics.cwnd,
                                .rwnd = entry.statistics.rwnd,
                                .has_failed = entry.has_failed ? 1U : 0U};
        copy_text(peer.description, entry.peer->describe());
        return peer;
    });
    record_.peers = peers;
    record_.peer_count = worst.entries().size();
}

void StatusPublisher::write(Time now) {
    const protocol::Counters& counters = engine_.counters();
    record_.written_at = now;
    record_.messages = counters.messages;
    record_.datagrams = counters.datagrams;
    record_.received = counters.received;
    record_.retransmits = counters.retransmits;
    record_.drops = counters.drops + wire_.drops();
    record_.connections = engine_.connections().size();
    record_.checksum = record_.compute_checksum();
    (*file_)[writes_++ % file_->size()] = record_;
}

}  // namespace ucshim::transport
