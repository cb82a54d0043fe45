#include "transport/interface.hpp"

#include <unistd.h>

#include <mutex>

#include "base/guard.hpp"
#include "base/random.hpp"
#include "stock/layouts.hpp"
#include "stock/old_abi.hpp"
#include "transport/operations.hpp"

namespace ucshim::transport {
namespace {

using namespace std::chrono_literals;
using protocol::Caller;

// The async context may have been busy when we last signalled it. Signalling again wakes two
// threads, at 10 µs each, which is 0.4% of this.
constexpr Duration async_retry = 5ms;
// Reading the clock takes longer than polling an HCA; this spreads it to a few percent of a poll.
constexpr unsigned idle_polls_per_clock_read = 16;
// The background thread then lets go of the lock, and turns to the worker's other interfaces. At 32
// arrivals a burst and 2 µs an arrival, they wait about as long as a held message may.
constexpr int max_background_bursts = 8;

protocol::Config engine_config(protocol::Token token, const uct_iface_params_t& params,
                               const Settings& settings) {
    protocol::Config config{.ud = settings.ud,
                            .seed = unpredictable<std::uint64_t>(),
                            .token = token,
                            .name = {.pid = static_cast<std::uint32_t>(getpid())},
                            .headroom = Dispatcher::headroom_for(params)};
    gethostname(config.name.host.data(), config.name.host.size() - 1);
    return config;
}

}  // namespace

Interface::Interface(wire::Domain& domain, std::shared_ptr<rma::RegionTable> regions,
                     std::string_view transport_name, uct_worker_h worker,
                     const uct_iface_params_t& params, const Settings& settings,
                     const udp_offer::Role& role)
    : uct_iface_t{operations()},
      domain_(domain),
      worker_(worker),
      transport_name_(transport_name),
      device_name_(params.mode.device.dev_name),
      prints_stats_(settings.stats),
      offers_small_rma_(role.offers_small_rma),
      tcp_attributes_(role.tcp),
      // Only udp has either.
      token_(regions ? unpredictable<protocol::Token>() : protocol::Token::none),
      regions_(std::move(regions)),
      wire_(value_or_fail(domain.open_wire(device_name_, settings,
                                           {Dispatcher::headroom_for(params), token_,
                                            role.other_devices, AddressCodec::address_room()}))),
      addresses_(*wire_, transport_name, role.avoids_own_host),
      engine_(*wire_, time_, engine_config(token_, params, settings)),
      transfers_(regions_ ? std::make_optional<rma::Transfers>(engine_, *wire_, *regions_)
                          : std::nullopt),
      dispatcher_(engine_, transfers(), lock_, params, role.is_unasked),
      wakeup_(wire_->event_descriptor()),
      background_(
          worker, lock_, wire_->event_descriptor(), [this] { send_held_in_background(); },
          [this] { return serve_in_background(); }) {
    if (role.is_unasked && !wire_->takes_streams()) {
        fail(UCS_ERR_UNSUPPORTED,
             "udp has no TCP port to fall back on; UCSHIM_UDP_PORT_RANGE must not overlap "
             "UCX_TCP_PORT_RANGE");
    }
    start_services();
    duties_.emplace(ProcessDuties::Actions{.at_exit = [this] { leave_at_exit(); },
                                           .in_child = [this] { go_inert(); }});
}

Interface::~Interface() {
    duties_.reset();
    progress_.disable(~0U);
    stop_services();
    take_leave();
}

void Interface::start_services() {
    background_.start();
    if (!async_hook_) {
        const auto serve = [](void* self) {
            guard([self] { static_cast<Interface*>(self)->serve_async_context(); });
        };
        async_hook_.emplace(worker_, async_eventfd_.descriptor(), serve, this);
    }
}

void Interface::stop_services() {
    async_hook_.reset();
    background_.stop();
}

Interface* Interface::from(uct_iface_h handle) {
    return handle->ops.iface_close == operations().iface_close ? static_cast<Interface*>(handle)
                                                               : nullptr;
}

void Interface::close() {
    if (is_inherited_) {
        return;
    }
    std::unique_lock held(lock_);
    if (!dispatcher_.interrupt()) {
        held.unlock();
        delete this;
    }
}

void Interface::query(uct_iface_attr_t& attributes) const {
    const wire::Performance performance = wire_->performance();
    attributes = {};
    attributes.cap.flags = UCT_IFACE_FLAG_AM_SHORT | UCT_IFACE_FLAG_AM_BCOPY |
                           UCT_IFACE_FLAG_AM_ZCOPY | UCT_IFACE_FLAG_PENDING |
                           UCT_IFACE_FLAG_CONNECT_TO_IFACE |
                           (addresses_.fits_endpoint_address() ? UCT_IFACE_FLAG_CONNECT_TO_EP : 0) |
                           UCT_IFACE_FLAG_EP_CHECK | UCT_IFACE_FLAG_ERRHANDLE_PEER_FAILURE |
                           UCT_IFACE_FLAG_CB_SYNC | UCT_IFACE_FLAG_CB_ASYNC;
    attributes.cap.event_flags =
        UCT_IFACE_FLAG_EVENT_SEND_COMP | UCT_IFACE_FLAG_EVENT_RECV | UCT_IFACE_FLAG_EVENT_FD;
    attributes.cap.am = {.max_short = max_short(),
                         .max_bcopy = max_message(),
                         .min_zcopy = 0,
                         .max_zcopy = max_message(),
                         .opt_zcopy_align = 1,
                         .align_mtu = 1,
                         .max_hdr = Endpoint::max_header,
                         .max_iov = Endpoint::max_iov};
    if (has_rma()) {
        attributes.cap.flags |= UCT_IFACE_FLAG_PUT_ZCOPY | UCT_IFACE_FLAG_GET_ZCOPY;
        attributes.cap.put = {
            .max_zcopy = SIZE_MAX, .opt_zcopy_align = 1, .align_mtu = 1, .max_iov = 1};
        attributes.cap.get = {
            .max_zcopy = SIZE_MAX, .opt_zcopy_align = 1, .align_mtu = 1, .max_iov = 1};
    }
    if (has_rma() && offers_small_rma_) {
        attributes.cap.flags |=
            UCT_IFACE_FLAG_PUT_SHORT | UCT_IFACE_FLAG_PUT_BCOPY | UCT_IFACE_FLAG_GET_BCOPY;
        attributes.cap.put.max_short = max_short();
        attributes.cap.put.max_bcopy = attributes.cap.get.max_bcopy = max_rma_copy();
    }
    attributes.device_addr_len = addresses_.device_size();
    attributes.iface_addr_len = addresses_.interface_size();
    attributes.ep_addr_len = addresses_.endpoint_size();
    attributes.overhead = performance.overhead_seconds;
    attributes.bandwidth.shared = performance.bytes_per_second;
    attributes.latency = {performance.latency_seconds, performance.latency_seconds_per_endpoint};
    attributes.priority = performance.priority;
    attributes.max_num_eps = SIZE_MAX;
    attributes.dev_num_paths = performance.paths;
    stock::complete_attributes(attributes);
}

Estimates Interface::estimate(const void* request) const {
    uct_iface_attr_t own;
    query(own);
    return {own, tcp_attributes_ ? &*tcp_attributes_ : nullptr, request};
}

void Interface::set_handler(std::uint8_t id, uct_am_callback_t callback, void* argument,
                            std::uint32_t flags) {
    const std::lock_guard held(lock_);
    dispatcher_.set_handler(id, callback, argument, flags);
}

void Interface::set_tracer(uct_am_tracer_t tracer, void* argument) {
    const std::lock_guard held(lock_);
    dispatcher_.set_tracer(tracer, argument);
}

[[gnu::flatten]] unsigned Interface::poll(void* self) noexcept {
    auto& interface = *static_cast<Interface*>(self);
    if (interface.is_inherited_) [[unlikely]] {
        return 0;
    }
    return guard_or(0U, [&] { return interface.progress(); });
}

/// Most polls find nothing or one message. All else is checked before the wire is, so that such a
/// message waits for none of it.
unsigned Interface::progress() {
    std::unique_lock held(lock_);
    engine_.transmit_at_poll();
    watch_held();
    if (dispatcher_.has_backlog()) [[unlikely]] {
        return deliver_backlog(std::move(held));
    }
    const bool is_overdue = background_.policy().on_poll();
    if (is_overdue || !dispatcher_.is_idle() || !engine_.is_quiet() || has_transfers())
        [[unlikely]] {
        if (is_overdue) {
            wire_->look_for_streams();
        }
        // While a handler runs, what arrives has to wait, and must not pin the wire's buffers.
        const Caller caller = dispatcher_.is_idle() ? Caller::application : Caller::background;
        return finish_poll(std::move(held), engine_.receive(caller), is_overdue);
    }

    std::optional<protocol::Delivery> lone;
    const std::size_t arrivals = engine_.receive_or_hand_over(lone);
    if (lone) [[likely]] {
        note_busy_poll();
        const unsigned calls = dispatcher_.dispatch_one(*lone);
        lone.reset();
        finish_dispatch(held);
        return 1 + calls;
    }
    if (arrivals == 0 && ++idle_polls_ % idle_polls_per_clock_read != 0) [[likely]] {
        // A caller that sees no progress may give up its core.
        return engine_.is_holding() ? 1 : 0;
    }
    return finish_poll(std::move(held), arrivals, false);
}

/// The wire is not read until the backlog is delivered, so that flow control holds the senders
/// back. For the same reason this does not count as a poll: if it takes long, the background thread
/// acknowledges and runs the timers.
[[gnu::flatten]] unsigned Interface::deliver_backlog(std::unique_lock<SpinLock> held) {
    const unsigned calls = dispatcher_.dispatch_all();
    finish_dispatch(held);
    return calls;
}

[[gnu::flatten]] unsigned Interface::finish_poll(std::unique_lock<SpinLock> held,
                                                 std::size_t arrivals, bool is_overdue) {
    if (is_overdue) [[unlikely]] {
        // What it puts off is published by a later poll, or when the background thread takes over.
        status_.update(Clock::now());
    }
    if (!dispatcher_.is_idle()) [[unlikely]] {
        dispatcher_.yield_to_async_dispatch();
    }
    auto events = static_cast<unsigned>(arrivals);
    // Before the pending requests, which could otherwise take all room for ever.
    if (has_transfers() || (is_overdue && has_rma())) [[unlikely]] {
        events += progress_transfers();
    }
    if (events == 0 && !engine_.has_events()) {
        events = wait_idly();
        if (events == 0) {
            return 0;
        }
    }
    if (events != 0) {
        note_busy_poll();
    }
    // A busy interface may have no other reason to read the clock.
    engine_.expire_timers(is_overdue ? Clock::now() : engine_.last_time());
    if (engine_.has_events()) {
        events += dispatcher_.dispatch_all();
    }
    finish_dispatch(held);
    return events;
}

/// Returns 1 if any data has moved.
unsigned Interface::progress_transfers() {
    const Time now = Clock::now();
    engine_.expire_timers(now);
    const std::size_t bytes = transfers_->progress(now);
    engine_.transmit_replies();
    stream_turns_ += bytes != 0 ? 1 : 0;
    return bytes != 0 ? 1 : 0;
}

void Interface::start_transfers() {
    if (dispatcher_.is_idle()) {
        transfers_->progress(Clock::now());
    }
}

unsigned Interface::dispatch_messages() {
    std::unique_lock held(lock_);
    const unsigned messages = dispatcher_.dispatch_messages();
    finish_dispatch(held);
    return messages;
}

unsigned Interface::dispatch_completions(protocol::ConnectionId of) {
    std::unique_lock held(lock_);
    const unsigned completions = dispatcher_.dispatch_completions(of);
    finish_dispatch(held);
    return completions;
}

/// A poll that found nothing: the time for timers, and for other processes. Returns how many
/// arrivals came meanwhile.
unsigned Interface::wait_idly() {
    const std::uint64_t traffic =
        engine_.counters().messages + engine_.counters().accepted + stream_turns_;
    SchedulingPolicy& policy = background_.policy();
    if (!engine_.has_timers() && !policy.may_yield(traffic)) {
        return 0;
    }
    const Time before = Clock::now();
    engine_.expire_timers(before);
    if (engine_.has_output()) {
        engine_.transmit();
    }
    if (!policy.should_yield(traffic, this_thread(), before)) {
        return 0;
    }
    {
        const Unlocked unlocked(lock_);
        sched_yield();
    }
    policy.on_yield(before, Clock::now());
    // The caller may yield too if we have nothing, and so miss a whole time slice.
    return static_cast<unsigned>(engine_.receive(Caller::application));
}

void Interface::finish_dispatch(std::unique_lock<SpinLock>& held) {
    send_replies();
    finish_call(held);
}

/// Sends what the callbacks have left.
void Interface::send_replies() {
    if (has_transfers()) [[unlikely]] {
        guard([this] { progress_transfers(); });
    }
    engine_.transmit_replies();
}

/// Closes the interface if a callback has asked for that.
void Interface::finish_call(std::unique_lock<SpinLock>& held) {
    background_.note_use();
    if (is_stalled()) [[unlikely]] {
        watch_held();
    }
    if (dispatcher_.has_backlog()) [[unlikely]] {
        wakeup_.wake();
    }
    if (!engine_.warnings().empty()) [[unlikely]] {
        log_warnings();
    }
    if (dispatcher_.is_finished()) [[unlikely]] {
        held.unlock();
        delete this;
    }
}

ucs_status_t Interface::flush(uct_completion_t* completion) {
    if (completion != nullptr) {
        return UCS_ERR_UNSUPPORTED;
    }
    const Access engine(*this);
    return transfers_ ? transfers_->flush_all() : engine->flush_all();
}

void Interface::fence() {
    if (transfers_) {
        const Access engine(*this);
        transfers_->fence(nullptr);
    }
}

ucs_status_t Interface::arm() {
    const std::lock_guard held(lock_);
    engine_.transmit();
    if (!engine_.note_user_sleeps() || dispatcher_.has_events()) {
        return UCS_ERR_BUSY;
    }
    if (!wakeup_.arm()) {
        return UCS_ERR_BUSY;
    }
    wire_->arm();
    if (engine_.receive(Caller::application) == 0 &&
        !(has_transfers() && transfers_->next_deadline() <= Clock::now())) {
        watch_held();
        background_.note_sleep(next_deadline());
        return UCS_OK;
    }
    background_.note_use();
    return UCS_ERR_BUSY;
}

void Interface::send_held() {
    guard([this] { engine_.transmit(); });
}

void Interface::send_held_in_background() {
    send_held();
    if (is_stalled()) {
        serve_in_background();  // What is left needs ACKs or timers, long before a takeover.
        watch_held();
    }
}

/// False if there was nothing to do.
bool Interface::serve_burst() {
    unsigned events = engine_.receive(Caller::background);
    if (has_rma()) {
        events += dispatcher_.dispatch_rma();
        events += progress_transfers();
    }
    return events != 0;
}

Time Interface::serve_in_background() {
    int bursts = 0;
    const ucs_status_t status = guard([&] {
        wire_->arm();
        while (bursts < max_background_bursts && serve_burst()) {
            ++bursts;
            engine_.transmit();
        }
        engine_.expire_timers(Clock::now());
        engine_.transmit();
        log_warnings();
        return UCS_OK;
    });
    // An acknowledgement is an event too: it may have made room for a send.
    if (bursts != 0 || dispatcher_.has_events()) {
        wakeup_.wake();
    }
    Time next = bursts == max_background_bursts ? Clock::now()
                                                : std::max(next_deadline(), engine_.last_time());
    next = std::min(next, status_.update(Clock::now()));
    if (dispatcher_.has_async_work()) {
        async_eventfd_.signal();
        next = std::min(next, Clock::now() + async_retry);
    }
    return status == UCS_OK ? next : Clock::now() + async_retry;
}

void Interface::serve_async_context() {
    async_eventfd_.clear();
    // In signal mode this may have interrupted the holder.
    if (lock_.try_lock_briefly()) {
        std::unique_lock held(lock_, std::adopt_lock);
        dispatcher_.dispatch_async();
        send_replies();
        // That may have ended a put or get, whose completion is for the application's thread.
        if (dispatcher_.has_events()) {
            wakeup_.wake();
        }
        finish_call(held);
    }
}

void Interface::log_warnings() {
    using Kind = protocol::Warnings::Kind;
    // One fault of the network or of a peer shows on every interface.
    static constinit std::atomic<bool> has_told_of_move = false;
    static constinit std::atomic<bool> has_told_of_stop = false;
    for (const auto& [kind, text] : engine_.warnings().take()) {
        const bool is_minor = kind == Kind::unwanted_messages ||
                              (kind == Kind::path_moved && has_told_of_move.exchange(true)) ||
                              (kind == Kind::peer_stopped && has_told_of_stop.exchange(true));
        is_minor ? log::diag("{}: {}", name(), text) : log::warn("{}: {}", name(), text);
    }
}

}  // namespace ucshim::transport
