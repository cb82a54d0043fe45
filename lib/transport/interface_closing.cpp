// How an Interface ends: by a close, at the process's exit, or in a forked child.

#include <mutex>

#include "base/guard.hpp"
#include "stock/old_abi.hpp"
#include "transport/interface.hpp"
#include "transport/operations.hpp"

namespace ucshim::transport {
namespace {

// How long `exit` waits for the lock, whose holder it may have interrupted.
constexpr Duration lock_wait_at_exit = std::chrono::milliseconds(500);
}  // namespace

/// Stays until the peers have what we owe them, or have stopped answering.
void Interface::wait_for_peers() {
    engine_.shut_down();
    std::vector<protocol::Delivery> unwanted;
    for (Time limit; Clock::now() < (limit = engine_.shutdown_deadline());) {
        // What finds no memory now may find some in the next round.
        (void)attempt([&] {
            wire_->arm();
            if (engine_.receive(protocol::Caller::application) == 0) {
                sleep_until(std::min(limit, engine_.next_deadline()), wire_->event_descriptor());
            }
            engine_.deliveries().take_all(unwanted);
            unwanted.clear();
            engine_.expire_timers(Clock::now());
        });
        engine_.transmit();
    }
    wire_->drain();
    engine_.abandon_unacknowledged();
    log_warnings();
}

void Interface::leave_at_exit() {
    // Not for ever: `exit` may have been called by a signal handler that interrupted the holder.
    for (const Time limit = Clock::now() + lock_wait_at_exit; Clock::now() < limit;) {
        if (lock_.try_lock_briefly()) {
            const std::lock_guard held(lock_, std::adopt_lock);
            return take_leave();
        }
    }
}

/// A forked child has no thread of ours, and shares the wire with its parent. Whatever its
/// clean-up code does, it must send nothing.
void Interface::go_inert() {
    ops = stock::to_stock_layout(refusing_operations());
    is_inherited_ = true;
    status_.withdraw();
    wire_->close_in_child();
    lock_.unlock();
}

void Interface::take_leave() {
    if (std::exchange(has_left_, true)) {
        return;
    }
    wire_->begin_closing();
    guard([this] {
        wait_for_peers();
        if (prints_stats_) {
            const protocol::Counters& counters = engine_.counters();
            log::write_line(fmt::format(
                "ucshim transport={} device={} messages={} datagrams={} resends={} drops={} "
                "probes={} received={} moves={} tcp_peers={} stream_bytes={}",
                transport_name_, device_name_, counters.messages, counters.datagrams,
                counters.retransmits, counters.drops + wire_->drops(), counters.probes,
                counters.received, counters.moves, counters.stream_peers,
                transfers_ ? transfers_->stream_bytes() : 0));
        }
    });
}

}  // namespace ucshim::transport
