#pragma once

#include <boost/intrusive/set.hpp>

#include "base/list.hpp"
#include "containers/arbiter.hpp"
#include "containers/conn_match.hpp"
#include "protocol/completions.hpp"
#include "protocol/congestion.hpp"
#include "protocol/early_packets.hpp"
#include "protocol/inbox.hpp"
#include "protocol/peer_table.hpp"
#include "protocol/send_window.hpp"

namespace ucshim::protocol {

enum class Phase : std::uint8_t {
    unconnected,  ///< Waits for the user to name the other endpoint.
    connecting,
    connected,
    failed,    ///< The user is still to be told.
    reported,  ///< Failed, and the user knows.
};

enum class Role : std::uint8_t {
    owned,    ///< The user holds it.
    passive,  ///< Made for a peer's request; a later connect may adopt it.
    closed,   ///< The user has let go, but the peer may still need it.
};

/// Which packets the peer understands.
enum class Dialect : std::uint8_t { unknown, stock, ours };

/// Where the connection table has an endpoint.
enum class Filing : std::uint8_t {
    nowhere,
    expected,
    unexpected,
    /// Its request clashed with a connection that exists. It takes that one's place only once its
    /// peer has answered, since the request may be a stale one from before a restart.
    challenger,
};

struct Flight;

/// One end of a connection. An idle one is this and no more.
struct Endpoint : ConnMatch::Element, Arbiter::Group, ListHook<struct Unowned> {
    Endpoint(std::uint32_t initial_window, Psn first_psn)
        : next_psn(first_psn), received(first_psn - 1), congestion(initial_window) {}

    std::uint32_t window() const { return std::min(congestion.size(), peer_window); }
    /// For one more message, when packets may run `max_span` past the last acknowledged.
    inline bool has_room(std::int32_t max_span) const;
    bool has_failed() const { return phase >= Phase::failed; }
    Arbiter::Group& pending() { return *this; }

    void* owner = nullptr;
    Peer* peer = nullptr;
    Flight* flight = nullptr;
    Credentials remote;
    EndpointId id = EndpointId::none;
    Nonce nonce = Nonce::none;
    /// Both sides count their connections to each other, and equal numbers pair up.
    std::uint32_t number = 0;
    /// Stock gives out the same ids after a restart, so only this tells its new request from a
    /// copy.
    std::uint32_t remote_pid = 0;

    Psn next_psn;
    /// The last packet taken in order.
    Psn received;
    CongestionWindow congestion;
    RoundTrip round_trip;
    std::uint32_t peer_window = UINT32_MAX;
    /// The window that we last granted the peer; 0 before our first status.
    std::uint32_t granted_window = 0;
    Inbox::Mark inbox_mark{};
    Time heard_at;
    /// When to ask whether anyone still needs this unowned endpoint.
    Time review_at;
    /// From the peer's status; 0 until one has come, and our extensions wait for that.
    std::uint16_t peer_max_datagram = 0;
    ReceiveShare::Period share_period{};

    Phase phase = Phase::unconnected;
    Role role = Role::owned;
    Dialect dialect = Dialect::unknown;
    Filing filing = Filing::nowhere;
    std::uint8_t path_index = 0;
    /// Probes left with which to find out the dialect.
    std::uint8_t greetings = 4;
    /// Quarters of a round trip by which a packet may be overtaken and not count as lost.
    std::uint8_t reorder_tolerance = 0;
    /// How often a reply has come whose predecessor is missing.
    std::uint8_t reply_copies = 0;
    bool paired : 1 = false;       ///< Connected by the user, with no handshake.
    bool unconfirmed : 1 = false;  ///< Passive, and its reply is still unanswered.
    bool peer_busy : 1 = false;
    bool shares_datagrams : 1 = false;  ///< A burst's packets may be laid end to end.
    bool told_busy : 1 = false;
    bool closed_unflushed : 1 = false;
    bool sent_finish : 1 = false;
    bool peer_finished : 1 = false;
    bool peer_gone : 1 = false;
};

using TimerHook =
    boost::intrusive::set_base_hook<boost::intrusive::link_mode<boost::intrusive::auto_unlink>>;

/// What an endpoint needs only while packets are under way. Each has a timer, which also frees it.
struct Flight : ListHook<struct Ready>, TimerHook {
    Flight(Endpoint& of, ObjectPool<Outbound>& packets, EarlyPackets::Store& early_store)
        : endpoint(of),
          window(packets, of.next_psn),
          awaited(of.next_psn - 1),
          hurried(awaited),
          early(early_store) {}

    /// Whether a flush has anything to wait for.
    bool is_awaited() const { return awaited > window.acknowledged(); }
    bool expects_answer() const { return !window.empty() || endpoint.peer_busy; }
    Time due() const { return timer_start + interval; }

    Endpoint& endpoint;

    SendWindow window;
    Completions::Queue waiters;
    /// The last packet that the user sent and has not cancelled.
    Psn awaited;
    /// What `awaited` was when we last asked for its sake.
    Psn hurried;
    /// Sent since we last asked for an acknowledgement, and still without one.
    std::uint32_t unasked_cost = 0;
    std::uint32_t unasked_packets = 0;
    /// Someone is waiting, so the last packet must ask for an acknowledgement, or a probe must.
    bool wants_ack = false;
    bool owes_probe = false;
    /// Enough has been in flight to ask for acknowledgements, so a wider window would be of use.
    bool window_limited = false;
    /// A stock peer is being sent everything again; its further NACKs are about the old round.
    bool rewinding = false;
    /// The loss of what left before this has already shrunk the window.
    Time recovery_start;

    EarlyPackets early;
    Assembly message;
    Assembly pieces;
    Psn pieces_psn;
    /// Any packet that carries our position pays this.
    bool owes_ack = false;
    /// Only a status pays this, or a NACK to a peer that knows no status.
    bool owes_report = false;
    bool saw_gap = false;
    bool has_refused = false;
    bool saw_duplicate = false;
    std::int64_t echo = 0;

    /// The timer's place in the queue, which is never later than it is due.
    Time queued_for;
    Time timer_start;
    Duration interval{};
    bool backing_off = false;
    /// How often an answer without progress has ended the backing off.
    std::uint8_t fresh_starts = 0;
    /// How long we have been running and waiting in vain.
    Duration silence{};
    /// Probes and resends in that time.
    std::uint32_t attempts = 0;
};

inline bool Endpoint::has_room(std::int32_t max_span) const {
    if (flight == nullptr) [[unlikely]] {
        return phase == Phase::connected;
    }
    return phase == Phase::connected && flight->window.cost() < window() && !peer_busy &&
           next_psn - flight->window.acknowledged() <= max_span;
}

}  // namespace ucshim::protocol
