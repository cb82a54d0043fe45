#pragma once

#include <uct/api/uct.h>

#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "base/object_pool.hpp"
#include "base/page.hpp"
#include "rma/transfers.hpp"
#include "stock/worker.hpp"
#include "transport/address.hpp"
#include "transport/background.hpp"
#include "transport/dispatcher.hpp"
#include "transport/endpoint.hpp"
#include "transport/estimates.hpp"
#include "transport/process_duties.hpp"
#include "transport/status_publisher.hpp"
#include "transport/udp_offer.hpp"
#include "transport/wakeup.hpp"
#include "wire/wire.hpp"

namespace ucshim::transport {

/// A UCT interface: the engine on one wire, under one lock, served by its worker's thread.
class alignas(own_pages) Interface : public uct_iface_t {
public:
    /// Make it with `new`; `close` deletes it. Without `regions` it has no put and get.
    Interface(wire::Domain& domain, std::shared_ptr<rma::RegionTable> regions,
              std::string_view transport_name, uct_worker_h worker,
              const uct_iface_params_t& params, const Settings& settings,
              const udp_offer::Role& role);
    Interface(const Interface&) = delete;
    Interface& operator=(const Interface&) = delete;

    /// Null for an interface of stock UCX.
    static Interface* from(uct_iface_h handle);

    /// From inside a callback, it takes effect when that returns.
    void close();

    /// Holds the lock, and afterwards makes sure that what was begun gets finished.
    class Access {
    public:
        explicit Access(Interface& interface) : interface_(interface) {
            interface_.lock_.lock();
            interface_.engine_.pending().set_calling_thread(this_thread());
        }
        Access(const Access&) = delete;
        Access& operator=(const Access&) = delete;
        [[gnu::always_inline]] ~Access() {
            interface_.background_.note_use();
            interface_.watch_held();
            interface_.lock_.unlock();
        }

        protocol::Engine* operator->() const { return &interface_.engine_; }

    private:
        Interface& interface_;
    };

    void query(uct_iface_attr_t& attributes) const;
    /// For `uct_iface_estimate_perf`.
    Estimates estimate(const void* request) const;
    void get_address(uct_iface_addr_t* address) const {
        addresses_.write(address, engine_.token());
    }

    void set_handler(std::uint8_t id, uct_am_callback_t callback, void* argument,
                     std::uint32_t flags);
    void set_tracer(uct_am_tracer_t tracer, void* argument);

    /// The background thread and the async handler, which run from the start.
    void start_services();
    void stop_services();

    /// Makes progress. It does nothing in a forked child.
    static unsigned poll(void* self) noexcept;
    /// The parts of `poll` that deliver what has arrived, and call completions that are due.
    unsigned dispatch_messages();
    unsigned dispatch_completions(protocol::ConnectionId of);
    void enable_progress(unsigned flags) { progress_.enable(flags); }
    void disable_progress(unsigned flags) { progress_.disable(flags); }
    ucs_status_t flush(uct_completion_t* completion);
    void fence();
    int event_descriptor() const { return wakeup_.descriptor(); }
    ucs_status_t arm();

    /// "udp/eth0"
    std::string name() const { return transport_name_ + '/' + device_name_; }
    std::size_t max_message() const { return engine_.max_message(); }
    std::size_t max_short() const { return std::min<std::size_t>(max_message(), 8 << 10); }
    const protocol::LinkTraits& link_traits() const { return engine_.link_traits(); }
    bool has_rma() const { return transfers_.has_value(); }
    /// The most that a copying put or get takes.
    std::size_t max_rma_copy() const { return transfers_->max_put_copy(); }
    wire::Domain& domain() { return domain_; }
    const AddressCodec& addresses() const { return addresses_; }
    // For holders of an Access.
    wire::Wire& wire() { return *wire_; }
    /// Null without put and get.
    rma::Transfers* transfers() { return transfers_ ? &*transfers_ : nullptr; }
    /// Starts the operations that have just been added, unless the poll that is under way will.
    void start_transfers();
    Dispatcher& dispatcher() { return dispatcher_; }
    ObjectPool<Endpoint>& endpoint_pool() { return endpoint_pool_; }

private:
    struct SteadyTime final : protocol::TimeSource {
        Time now() noexcept override { return Clock::now(); }
    };

    [[gnu::noinline]] ~Interface();

    bool has_transfers() const { return transfers_ && transfers_->is_busy(); }
    /// Whether what has been begun needs more calls before long.
    bool is_stalled() const {
        return engine_.is_stalled() || (transfers_ && transfers_->is_active(engine_.last_time()));
    }
    Time next_deadline() const {
        return std::min(engine_.next_deadline(), transfers_ ? transfers_->next_deadline() : never);
    }
    [[gnu::noinline]] unsigned progress_transfers();

    void watch_held() {
        if (engine_.is_holding()) [[unlikely]] {
            watch_held_since(engine_.held_since());
        } else if (is_stalled()) [[unlikely]] {
            watch_held_since(engine_.last_time());
        } else {
            background_.note_nothing_held(engine_.last_time());
        }
    }
    void watch_held_since(Time since) {
        if (!background_.note_holding(since)) [[unlikely]] {
            send_held();
        }
    }
    [[gnu::cold, gnu::noinline]] void send_held();
    unsigned progress();
    [[gnu::noinline]] unsigned deliver_backlog(std::unique_lock<SpinLock> held);
    [[gnu::noinline]] unsigned finish_poll(std::unique_lock<SpinLock> held, std::size_t arrivals,
                                           bool is_overdue);
    void note_busy_poll() {
        idle_polls_ = 0;
        if (wakeup_.note_polled_burst()) [[unlikely]] {
            engine_.note_user_polls();
        }
    }
    [[gnu::noinline]] unsigned wait_idly();
    void finish_dispatch(std::unique_lock<SpinLock>& held);
    void send_replies();
    void finish_call(std::unique_lock<SpinLock>& held);
    void send_held_in_background();
    bool serve_burst();
    Time serve_in_background();
    void serve_async_context();
    [[gnu::noinline]] void log_warnings();
    void wait_for_peers();
    void take_leave();
    void leave_at_exit();
    void go_inert();

    wire::Domain& domain_;
    uct_worker_h worker_;
    const std::string transport_name_;
    const std::string device_name_;
    const bool prints_stats_;
    const bool offers_small_rma_;
    const std::optional<uct_iface_attr_t> tcp_attributes_;
    const protocol::Token token_;
    const std::shared_ptr<rma::RegionTable> regions_;
    const std::unique_ptr<wire::Wire> wire_;
    const AddressCodec addresses_;

    SteadyTime time_;
    SpinLock lock_;
    protocol::Engine engine_;
    std::optional<rma::Transfers> transfers_;
    Dispatcher dispatcher_;
    ObjectPool<Endpoint> endpoint_pool_;
    Wakeup wakeup_;
    unsigned idle_polls_ = 0;
    /// Polls in which a stream has moved data.
    std::uint64_t stream_turns_ = 0;
    bool has_left_ = false;
    bool is_inherited_ = false;

    const EventFd async_eventfd_;
    Background background_;
    std::optional<stock::AsyncHook> async_hook_;
    stock::ProgressSwitch progress_{worker_, poll, this};
    StatusPublisher status_{engine_, *wire_, transport_name_, device_name_};
    std::optional<ProcessDuties> duties_;
};

}  // namespace ucshim::transport
