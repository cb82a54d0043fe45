#pragma once

#include <infiniband/verbs.h>

#include <boost/circular_buffer.hpp>
#include <boost/unordered/unordered_flat_map.hpp>
#include <chrono>
#include <deque>
#include <optional>
#include <random>
#include <vector>

#include "fabric.hpp"
#include "inspect.hpp"
#include "options.hpp"

/// The verbs objects. Each derives from the public struct that callers hold.
namespace test_device {

struct Device : ibv_device {
    unsigned index;
};

inline unsigned index_of(const ibv_context* context) {
    return static_cast<const Device*>(context->device)->index;
}

inline std::uint16_t base_lid(const ibv_context* context, const Options& options) {
    return static_cast<std::uint16_t>(options.roce ? 0 : (index_of(context) + 1) << options.lmc);
}

/// Whether a live registration of `domain` covers the entry and grants `access`.
bool is_registered(const ibv_pd* domain, const ibv_sge&, unsigned access);

struct Route {
    Envelope envelope;
    Gids gids;
    std::uint32_t mac;
    std::uint16_t lid;
};

struct AddressHandle : ibv_ah {
    /// Shared, so that a send which is read late can notice that its handle has gone.
    std::shared_ptr<Route> route;
};

class QueuePair;

struct Channel : ibv_comp_channel {
    EventSocket event_socket;
    std::vector<ibv_cq*> queues;
};

struct CompletionQueue : ibv_cq {
    struct Entry {
        ibv_wc completion;
        QueuePair* sender;
        std::uint64_t sends_done;
    };

    using Entries = boost::circular_buffer<Entry>;

    void add(const Entry&);
    int poll(std::span<ibv_wc>);
    void arm(Armed);

    /// Receives that succeed are not here: they wait in their mailboxes.
    Entries entries;
    std::vector<QueuePair*> senders;
    std::vector<QueuePair*> receivers;
    std::atomic<Armed> armed = Armed::no;
    EventSocket event_socket;
    bool overrun = false;
};

class QueuePair : public ibv_qp {
public:
    QueuePair(ibv_pd*, const ibv_qp_init_attr&, const Options&, Mailbox::Ref);
    QueuePair(const QueuePair&) = delete;
    QueuePair& operator=(const QueuePair&) = delete;
    ~QueuePair();

    /// These return 0 or an errno.
    int modify(const ibv_qp_attr&, int mask);
    int post(const ibv_send_wr&);
    int post(const ibv_recv_wr&);

    /// Lets late and held datagrams go; the held ones only after a few calls, unless `all`.
    void catch_up(bool all) {
        if (!late_.empty() || held_) [[unlikely]] {
            if (std::chrono::steady_clock::now() >= paused_until_) {
                release_delayed(all);
            }
        }
    }
    bool take_receive(ibv_wc&);
    void arm_receives(Armed armed) { mailbox_->arm(armed, next_receive_); }

    const ibv_qp_cap limits;
    Counters counters{};
    /// Sends leave the queue only when a completion at or after them has been polled.
    std::uint64_t sends_done = 0;

private:
    struct Send {
        std::uint64_t id;
        std::uint64_t number;
        unsigned flags;
        std::uint32_t queue;
        std::uint32_t qkey;
    };
    /// A send that outlives its call. With no entries, its bytes are in `copy`.
    struct Delayed {
        Send send;
        std::weak_ptr<Route> route;
        std::vector<ibv_sge> entries;
        std::vector<std::byte> copy;
    };
    struct Held {
        Send send;
        Route route;
        std::vector<std::byte> copy;
        unsigned polls_left;
    };
    struct Receive {
        std::uint64_t id;
        ibv_sge entry;
    };
    struct Peer {
        Mailbox::Ref mailbox;
        std::uint32_t known_posted;
    };

    void release_delayed(bool all);
    void execute(const Send&, const Route*, std::span<const ibv_sge>);
    ibv_wc_status check(const Send&, const Route*, std::span<const ibv_sge>) const;
    void cross_network(const Send&, const Route&, std::span<const ibv_sge>);
    void deliver(const Send&, const Route&, std::span<const ibv_sge>);
    Peer* find_peer(std::uint32_t queue);
    bool happens(double percent);
    void write_grh(std::byte* to, const Mailbox::Cell&);
    void flush_receives();

    CompletionQueue& send_queue() { return *static_cast<CompletionQueue*>(send_cq); }
    CompletionQueue& receive_queue() { return *static_cast<CompletionQueue*>(recv_cq); }

    const Options options_;
    const std::chrono::steady_clock::time_point paused_until_ =
        std::chrono::steady_clock::now() + std::chrono::milliseconds(options_.pause_ms);
    const bool signal_all_;
    Mailbox::Ref mailbox_;
    boost::circular_buffer<Receive> receives_;
    std::uint32_t next_receive_ = 0;
    boost::unordered_flat_map<std::uint32_t, Peer> peers_;
    std::deque<Delayed> late_;
    std::optional<Held> held_;
    std::mt19937_64 random_;
};

}  // namespace test_device
