#include "wire/verbs/verbs_wire.hpp"

#include <bit>

#include "base/log.hpp"
#include "wire/verbs/performance.hpp"

namespace ucshim::wire::verbs {
namespace {

using namespace std::chrono_literals;

constexpr Duration closing_drain_limit = 500ms;
/// An unsignaled send still produces a completion if it fails, so the send CQ is polled regularly.
constexpr unsigned polls_between_reaps = 16;

protocol::LinkTraits traits_of(const Port& port) {
    return {.format = protocol::Format::stock,
            .max_datagram = static_cast<std::uint32_t>(
                std::min<std::size_t>(port.mtu(), port.settings().seg_size)),
            .datagram_cost = 4096,
            .byte_cost = 0,
            .train_gap = 1us,
            .batch_bytes = 16 << 10,
            .batch_messages = 16,
            .copy_limit = 512,
            .ack_interval = 32,
            .batch_growth = 4,
            // 256 MTUs cover an 80 µs RTT at 100 Gbit/s, and their buffers still fit in the cache.
            .max_rwnd = 256};
}

std::string describe_locked_memory(const Port& port) {
    // Pools grow by doubling, and the driver's own queues are locked too.
    const ibv_qp_cap limits = QueuePair::plan(port);
    const auto mebibytes = [&](unsigned receives) {
        const std::size_t bytes =
            SendQueue::locked_bytes(limits, traits_of(port).max_datagram) +
            ReceiveQueue::locked_bytes(port, std::min(receives, limits.max_recv_wr));
        return (bytes >> 20) + 2;
    };
    return fmt::format("each interface needs about {} KiB to start and {} KiB under load",
                       mebibytes(port.settings().rx_queue_len_init) << 10,
                       mebibytes(limits.max_recv_wr) << 10);
}

[[noreturn]] void fail_on_port(const std::string& port, const Error& error,
                               const std::string& locked_memory_need) {
    fail(error.status, "{}: {}{}", port, error.message,
         error.status == UCS_ERR_EXCEEDS_LIMIT ? ", and " + locked_memory_need : "");
}

}  // namespace

std::unique_ptr<VerbsWire> VerbsWire::open(Hca& hca, std::uint8_t number, const Settings& settings,
                                           const protocol::LinkOptions& options) {
    // ibv_fork_init must precede the first MR. Calling it after stock UCX has done so is harmless.
    if (settings.verbs.prepares_for_fork && ibv_fork_init() != 0) {
        log::diag("ibv_fork_init failed, so a fork may break ud_verbs");
    }
    hca.set_relaxed_ordering(settings.verbs.relaxed_ordering);
    auto port = attempt([&] { return std::make_unique<const Port>(hca, number, settings.verbs); });
    const std::string need = port ? describe_locked_memory(**port) : "";
    auto wire = attempt([&] {
        return std::make_unique<VerbsWire>(hca, value_or_fail(std::move(port)), options,
                                           settings.ud);
    });
    if (!wire) {
        fail_on_port(Port::name_of(hca, number), wire.error(), need);
    }
    return std::move(*wire);
}

VerbsWire::VerbsWire(Hca& hca, std::unique_ptr<const Port> port,
                     const protocol::LinkOptions& options, const Settings::Ud& timers)
    : hca_(hca),
      drain_limit_(timers.timeout),
      port_(std::move(port)),
      traits_(traits_of(*port_)),
      performance_(stock_performance(*port_, traits_.max_datagram)),
      pair_(*port_),
      address_{pair_.number(), port_->address().pack()},
      router_(*port_, traits_.max_datagram, timers),
      self_(router_.resolve_own(address_)),
      sends_(pair_, *this, traits_.max_datagram),
      receives_(pair_, *port_, *this, options) {
    const ibv_qp_cap& limits = pair_.limits();
    log::info(
        "{}: {}, GID index {}, MTU {}; {} sends of {} entries or {} inline bytes, up to {} "
        "receives",
        port_->name(), self_->describe(), port_->source().index, port_->mtu(), limits.max_send_wr,
        limits.max_send_sge, limits.max_inline_data, limits.max_recv_wr);
}

VerbsWire::~VerbsWire() {
    // The last acknowledgements are still in the queue.
    begin_closing();
    drain();
    pair_.stop();
}

Result<void> VerbsWire::check_reachable(Bytes device_address) const noexcept {
    return attempt([&] { port_->require_reachable(DeviceAddress::unpack(device_address)); });
}

Result<protocol::PeerKey> VerbsWire::identify(const protocol::Address& address,
                                              unsigned path_index) const noexcept {
    return attempt([&] { return router_.identify(address, path_index); });
}

Result<std::unique_ptr<protocol::Path>> VerbsWire::resolve(const protocol::Address& address,
                                                           unsigned path_index) noexcept {
    return attempt([&]() -> std::unique_ptr<protocol::Path> {
        auto path = router_.resolve(address, path_index);
        activate();
        // rdmacm may have chosen an address that the port has only just been given.
        if (device_of(address).source_index) {
            receives_.refresh_filter();
        }
        receives_.expect_sender();
        return path;
    });
}

void VerbsWire::activate() {
    const auto outcome = attempt([&] {
        receives_.activate();
        sends_.allocate_slots();
    });
    if (!outcome) {
        fail_on_port(port_->name(), outcome.error(), describe_locked_memory(*port_));
    }
}

[[gnu::flatten]] std::size_t VerbsWire::send(
    std::span<const protocol::Datagram> datagrams) noexcept {
    const std::size_t taken =
        router_.has_unresolved() ? send_resolved(datagrams) : sends_.send(datagrams);
    polls_until_reap_ = 0;
    recover_if_failed();
    return taken;
}

/// Drops the datagrams whose paths have no address handle yet. The protocol retransmits them.
std::size_t VerbsWire::send_resolved(std::span<const protocol::Datagram> datagrams) {
    router_.collect();
    const auto is_resolved = [](const auto& each) { return path_of(each).handle() != nullptr; };
    auto next = datagrams.begin();
    while (next != datagrams.end()) {
        const auto unresolved = std::find_if_not(next, datagrams.end(), is_resolved);
        next += static_cast<std::ptrdiff_t>(sends_.send({next, unresolved}));
        if (next != unresolved || next == datagrams.end()) {
            break;
        }
        router_.retry(path_of(*next++));
        ++unresolved_drops_;
    }
    return next - datagrams.begin();
}

[[gnu::flatten]] std::size_t VerbsWire::receive(std::span<protocol::Arrival> arrivals) noexcept {
    const std::size_t count = receives_.receive(arrivals);
    if (count == 0) {
        use_idle_time();
    }
    recover_if_failed();
    return count;
}

void VerbsWire::use_idle_time() {
    if (polls_until_reap_-- == 0) {
        polls_until_reap_ = polls_between_reaps;
        receives_.warm_next();
        if (!sends_.is_empty()) {
            sends_.reap();
        }
    }
    receives_.replenish();
}

void VerbsWire::drain() noexcept {
    const Time start = Clock::now();
    while (!sends_.is_empty()) {
        // Read the clock before the CQ, or being descheduled in between would look like a timeout.
        const bool is_late = Clock::now() - start > drain_limit_;
        sends_.request_completion(*self_);
        sends_.reap();
        recover_if_failed();
        if (is_late && !sends_.is_empty()) {
            restart("sends do not complete");
        }
    }
}

void VerbsWire::begin_closing() noexcept {
    drain_limit_ = std::min(drain_limit_, closing_drain_limit);
}

void VerbsWire::arm() noexcept {
    polls_until_reap_ = 0;
    pair_.arm(sends_.room() == 0);
}

/// One failed work request stops a queue pair, which all our peers share. To the protocol, a
/// restart is the loss of a few datagrams.
void VerbsWire::restart(const char* cause) noexcept {
    pair_.stop();
    sends_.abandon();
    receives_.abandon();
    const auto started = attempt([&] { pair_.start(); });
    if (started) {
        receives_.replenish();
    }
    if (std::has_single_bit(++restarts_)) {
        log::warn("{}: restart {} of the queue pair after \"{}\"{}{}", port_->name(), restarts_,
                  cause, started ? "" : ": ", started ? "" : started.error().message);
    }
}

}  // namespace ucshim::wire::verbs
