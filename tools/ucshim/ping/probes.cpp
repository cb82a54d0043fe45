#include "ping/probes.hpp"

#include <cmath>

#include "output.hpp"

namespace ucshim::tool {
namespace {

using namespace std::chrono_literals;

/// However short the test, fewer would say nothing about loss.
constexpr std::uint64_t least_timed_probes = 200;
/// A size is too large once this many small probes, each sent just after one of that size, have
/// come back alone. Even if half of all round trips fail, chance does that once in 2^24 sizes.
constexpr unsigned witnesses = 24;
/// From this much loss, a path counts as degraded.
constexpr double notable_loss_percent = 1;
constexpr Duration least_patience = 2ms;
constexpr Duration first_patience = 100ms;
constexpr Duration wait_for_stragglers = 250ms;

enum class Purpose : std::uint32_t { contact, size, timing };

struct Probe {
    std::uint64_t token;
    Time sent_at;
    Purpose purpose;
    std::uint32_t size;
};
static_assert(sizeof(Probe) <= protocol::max_header_size);

struct EndOfProbes {};

struct EchoReport {
    std::uint64_t probes;
    std::uint64_t timed_probes;
    std::uint64_t max_datagram;
};

/// Sends and receives probes, padded to their size.
class ProbePort {
public:
    explicit ProbePort(const Session& session)
        : session_(session), padding_(session.wire().traits().max_datagram) {}

    void send(const Probe& probe) {
        protocol::Datagram datagram{
            .path = &session_.path(), .header_size = sizeof probe, .size = probe.size};
        append(datagram.header.data(), bytes_of(probe));
        if (const std::uint32_t padding = probe.size - sizeof probe) {
            datagram.slices[datagram.slice_count++] = {padding_.data(), padding, MemoryKey::none};
        }
        session_.wire().send({&datagram, 1});  // A full queue is loss like any other.
    }

    /// True if any probe had come.
    template <class Handler>
    bool receive(Handler&& handle) {
        bool any = false;
        for (protocol::Arrival& arrival :
             std::span(arrivals_).first(session_.wire().receive(arrivals_))) {
            for (Bytes rest = arrival.bytes; rest.size() >= sizeof(Probe);) {
                const std::size_t size = std::min<std::size_t>(arrival.segment_size, rest.size());
                const auto probe = load<Probe>(rest.data());
                if (probe.token == session_.plan().token && probe.size == size &&
                    size >= sizeof probe && size <= padding_.size()) {
                    handle(probe);
                    any = true;
                }
                rest = rest.subspan(size);
            }
            arrival = {};
        }
        return any;
    }

private:
    const Session& session_;
    std::vector<std::byte> padding_;
    std::array<protocol::Arrival, 8> arrivals_;
};

class Prober {
public:
    explicit Prober(const Session& session) : session_(session), port_(session) {}

    PathReport run() {
        make_contact();
        find_largest();
        time_round_trips();
        const EchoReport echoes = finish();
        report_.header_overhead = session_.header_overhead();
        report_.arrived = echoes.timed_probes;
        report_.expected_datagram = static_cast<std::uint32_t>(
            std::min<std::uint64_t>(session_.max_datagram(), echoes.max_datagram));
        return std::move(report_);
    }

private:
    void find_largest() {
        std::uint32_t too_large = session_.max_datagram() + 1;
        for (std::uint32_t size = too_large - 1; size > report_.largest_datagram;) {
            if (!fits(size)) {
                too_large = size;
            }
            // A router may have told the kernel the answer meanwhile.
            size = session_.max_datagram() + 1 < too_large
                       ? session_.max_datagram()
                       : (report_.largest_datagram + too_large) / 2;
        }
    }

    bool fits(std::uint32_t size) {
        for (unsigned alone = 0; alone < witnesses && report_.largest_datagram < size; ++alone) {
            port_.send({session_.plan().token, Clock::now(), Purpose::size, size});
            make_contact();
        }
        return report_.largest_datagram >= size;
    }

    /// Whatever was sent before has come back by the end of this, or is lost.
    void make_contact() {
        const Time start = Clock::now();
        while (last_answered_ < start) {
            round_trip(Purpose::contact);
            require_life();
        }
    }

    void time_round_trips() {
        Stopwatch watch("round trips", session_.plan().duration);
        const Histogram& times = report_.round_trips;
        while (!watch.is_over() || report_.sent < least_timed_probes || times.count() == 0) {
            watch.show_progress(
                [&] { return fmt::format("{} sent, {} back", report_.sent, times.count()); });
            round_trip(Purpose::timing);
            ++report_.sent;
            require_life();
        }
        // One that is late is not lost.
        make_contact();
        await(wait_for_stragglers, [&] { return times.count() >= report_.sent; });
    }

    /// Sends a small probe, and gives it a few times the usual round trip to come back.
    void round_trip(Purpose purpose) {
        const Time now = Clock::now();
        port_.send({session_.plan().token, now, purpose, sizeof(Probe)});
        await(usual_ == Duration{} ? first_patience : std::max(least_patience, 4 * usual_),
              [&] { return last_answered_ >= now; });
    }

    template <class Condition>
    void await(Duration limit, Condition&& is_met) {
        const auto poll = [&] {
            while (port_.receive([this](const Probe& probe) { note(probe); }) && !is_met()) {
            }
            return is_met();
        };
        if (session_.await(Clock::now() + limit, poll)) {
            session_.fail_with_peer();
        }
    }

    void note(const Probe& probe) {
        heard_at_ = Clock::now();
        const Duration time = heard_at_ - probe.sent_at;
        usual_ = usual_ == Duration{} ? time : (7 * usual_ + time) / 8;
        last_answered_ = std::max(last_answered_, probe.sent_at);
        report_.largest_datagram = std::max(report_.largest_datagram, probe.size);
        if (probe.purpose == Purpose::timing) {
            report_.round_trips.add(time);
        }
    }

    void require_life() {
        if (Clock::now() - heard_at_ < session_.plan().timeout) {
            return;
        }
        const bool was_heard = report_.largest_datagram != 0;
        fail(was_heard ? UCS_ERR_TIMED_OUT : UCS_ERR_UNREACHABLE, "no answer from {} in {:g} s: {}",
             session_.path().describe(), in_seconds(session_.plan().timeout),
             was_heard ? "the path has stopped working"
             : finish().probes == 0
                 ? "our datagrams do not reach it; look for a firewall on the way there"
                 : "our datagrams reach it, but its own do not reach us; look for a firewall on "
                   "the way back");
    }

    EchoReport finish() const {
        session_.control().send(EndOfProbes{});
        return session_.control().receive<EchoReport>();
    }

    const Session& session_;
    ProbePort port_;
    PathReport report_{};
    Duration usual_{};
    /// When the newest probe to have come back was sent.
    Time last_answered_;
    Time heard_at_ = Clock::now();
};

/// Out and back. A network may duplicate a datagram, so more can arrive than were sent.
std::pair<double, double> loss_percent(const PathReport& path) {
    const auto loss = [](std::uint64_t sent, std::uint64_t arrived) {
        return percent(sent - std::min(sent, arrived), sent);
    };
    return {loss(path.sent, path.arrived), loss(path.arrived, path.round_trips.count())};
}

}  // namespace

std::string PathReport::describe_mtu() const {
    return largest_datagram >= expected_datagram
               ? fmt::format("{} bytes", mtu())
               : fmt::format("{} bytes; larger packets vanish, though both ends expect {} to fit",
                             mtu(), expected_datagram + header_overhead);
}

std::string PathReport::describe_loss() const {
    const auto [out, back] = loss_percent(*this);
    return fmt::format("{:.3g}% out, {:.3g}% back, of {} probes", out, back, sent);
}

std::string PathReport::describe_fault() const {
    if (largest_datagram < expected_datagram) {
        return "the path MTU is " + describe_mtu();
    }
    const auto [out, back] = loss_percent(*this);
    return std::max(out, back) >= notable_loss_percent ? "it loses " + describe_loss() : "";
}

void Histogram::add(Duration time) {
    Duration::rep unit = 1;
    while (time.count() / unit >= 1000) {
        unit *= 10;
    }
    ++buckets_[time / unit * unit];
    ++count_;
}

Duration Histogram::percentile(double fraction) const {
    const double wanted = std::ceil(fraction * static_cast<double>(count_));
    std::uint64_t seen = 0;
    for (const auto& [time, samples] : buckets_) {
        seen += samples;
        if (static_cast<double>(seen) >= wanted) {
            return time;
        }
    }
    return {};
}

PathReport probe_path(const Session& session) {
    return Prober(session).run();
}

void echo_probes(const Session& session) {
    ProbePort port(session);
    EchoReport report{};
    const auto echo = [&](const Probe& probe) {
        port.send(probe);
        ++report.probes;
        report.timed_probes += probe.purpose == Purpose::timing ? 1 : 0;
    };
    while (!session.await(never, [&] { return port.receive(echo); })) {
    }
    session.control().receive<EndOfProbes>();
    report.max_datagram = session.max_datagram();
    session.control().send(report);
}

}  // namespace ucshim::tool
