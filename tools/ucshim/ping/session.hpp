#pragma once

#include <memory>

#include "ping/control.hpp"
#include "transport/modules.hpp"
#include "wire/wire.hpp"

namespace ucshim::tool {

/// What the connecting end asks for.
struct Plan {
    static Plan make(std::string_view transport, Duration duration, Duration timeout);
    /// For one that came from the network. Fails if a time is out of range.
    void validate() const;

    std::array<char, 16> transport;
    Duration duration;
    Duration timeout;
    /// Unpredictable. It marks this test's datagrams.
    std::uint64_t token;
};

/// Of the devices that `option` or else UCX_NET_DEVICES allows, `preferred` if it is usable, or
/// else the first that is. Fails with the reason if none is.
wire::Device choose_device(const transport::Module& module, const Settings& settings,
                           const std::string& option, const std::string& preferred);

/// One end of a test: a wire as a job would open it, and its path to the other end's.
class Session {
public:
    Session(const Control& control, const Plan& plan, const Settings& settings,
            const std::string& devices);

    const Control& control() const { return control_; }
    const Plan& plan() const { return plan_; }
    const Settings& settings() const { return settings_; }
    wire::Wire& wire() const { return *wire_; }
    protocol::Path& path() const { return *path_; }
    const protocol::Address& peer() const { return peer_; }

    /// Such as "udp from eth0 (192.0.2.1, MTU 1500) to eth0 (192.0.2.2, MTU 9000)".
    const std::string& description() const { return description_; }
    /// The largest datagram that both devices, and the routes known so far, allow.
    std::uint32_t max_datagram() const { return std::min(path_->max_datagram, peer_max_datagram_); }
    /// What an MTU counts beyond a datagram's own bytes.
    std::uint32_t header_overhead() const;

    /// Calls `poll` until it returns true or `deadline` comes. It spins at first, as an MPI rank
    /// does, and then sleeps: yielding would cost a whole time slice on a busy host. True if the
    /// other end has spoken over TCP instead.
    template <class Poll>
    bool await(Time deadline, Poll&& poll) const {
        for (const Time start = Clock::now(); !poll();) {
            const Time now = Clock::now();
            if (now >= deadline) {
                return has_word();
            }
            if (now - start < spin_time) {
                continue;
            }
            wire_->arm();
            if (poll()) {
                break;
            }
            if (sleep_until(deadline)) {
                return true;
            }
        }
        return false;
    }

    /// For when the other end speaks out of turn, which it does only to give up.
    [[noreturn]] void fail_with_peer() const;

private:
    static constexpr Duration spin_time = std::chrono::microseconds(100);

    bool has_word() const { return sleep_until({}); }
    bool sleep_until(Time deadline) const;

    const Control& control_;
    const Plan plan_;
    const Settings& settings_;
    wire::Device device_;
    std::unique_ptr<wire::Domain> domain_;
    std::unique_ptr<wire::Wire> wire_;
    protocol::Address peer_;
    std::unique_ptr<protocol::Path> path_;
    std::uint32_t peer_max_datagram_ = 0;
    std::string description_;
};

/// Times one measurement. One that is longer than `ping`'s default reports on stderr every second.
class Stopwatch {
public:
    Stopwatch(std::string_view name, Duration length) : name_(name), length_(length) {}
    /// For one of unknown length, which reports once it has proved long.
    explicit Stopwatch(std::string_view name)
        : name_(name), length_(Duration::max()), next_report_(longest_silent) {}

    Duration elapsed() const { return Clock::now() - start_; }
    bool is_over() const { return elapsed() >= length_; }

    /// `state` returns the text, and is called only if a report is due.
    template <class State>
    void show_progress(State&& state) {
        if (length_ > longest_silent && elapsed() >= next_report_) {
            report(state());
        }
    }

private:
    static constexpr Duration longest_silent = std::chrono::seconds(2);

    void report(const std::string& state);

    std::string_view name_;
    Duration length_;
    Time start_ = Clock::now();
    Duration next_report_ = std::chrono::seconds(1);
};

}  // namespace ucshim::tool
