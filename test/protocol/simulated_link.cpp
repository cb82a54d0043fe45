#include "protocol/simulated_link.hpp"

namespace ucshim::simulation {
namespace {

constexpr std::size_t device_address_size = 3;

struct SimulatedPath final : Path {
    std::string describe() const noexcept override { return "port " + std::to_string(port); }
    bool is_refused() noexcept override {
        return network->conditions.reports_closed_ports && network->station(port) == nullptr;
    }

    Network* network = nullptr;
    Port port = 0;
};

struct SimulatedRegistration final : Registration {
    MemoryKey key() const noexcept override { return SimulatedLink::key; }
};

LinkTraits traits_of(const Hardware& hardware) {
    if (hardware.format == Format::wide) {
        return {.format = Format::wide,
                .max_datagram = hardware.max_datagram,
                .datagram_cost = 512,
                .byte_cost = 1,
                .train_gap = 10us,
                .batch_bytes = 60 << 10,
                .batch_messages = 512,
                .copy_limit = 17 << 10,
                .batch_growth = 5};
    }
    return {Format::stock, hardware.max_datagram, 4096, 0, 1us, 16 << 10, 16, 512, 32, 4, 256};
}

}  // namespace

Address address_of(Port port) {
    return {port, decltype(Address::device)(device_address_size)};
}

SimulatedLink::SimulatedLink(Network& network, Port port, const Hardware& hardware)
    : network_(network),
      hardware_(hardware),
      traits_(traits_of(hardware)),
      address_(address_of(port)) {}

Result<std::unique_ptr<Registration>> SimulatedLink::register_memory(MutableBytes) noexcept {
    if (refuses_memory) {
        return tl::unexpected(Error{UCS_ERR_NO_MEMORY, "no locked memory"});
    }
    return std::make_unique<SimulatedRegistration>();
}

Result<PeerKey> SimulatedLink::identify(const Address& address, unsigned) const noexcept {
    if (address.device.size() != device_address_size) {
        return tl::unexpected(Error{UCS_ERR_INVALID_ADDR, "malformed address"});
    }
    PeerKey peer{};
    append(peer.data(), bytes_of(address.queue));
    return peer;
}

Result<std::unique_ptr<Path>> SimulatedLink::resolve(const Address& address, unsigned) noexcept {
    if (address.queue == unreachable) {
        return tl::unexpected(Error{UCS_ERR_UNREACHABLE, "no route"});
    }
    auto path = std::make_unique<SimulatedPath>();
    path->network = &network_;
    path->max_datagram = traits_.max_datagram;
    path->sender = path->port = address.queue;
    return path;
}

void SimulatedLink::Outgoing::read_slices() {
    for (const Slice& slice : unread) {
        packet.bytes.insert(packet.bytes.end(), slice.data, slice.data + slice.size);
    }
    unread.clear();
}

std::size_t SimulatedLink::send(std::span<const Datagram> datagrams) noexcept {
    if (outgoing_.empty()) {
        device_deadline_ = network_.now() + hardware_.device_delay;
    }
    const std::size_t count = std::min(datagrams.size(), hardware_.send_queue - outgoing_.size());
    for (const Datagram& datagram : datagrams.first(count)) {
        Outgoing& entry = outgoing_.emplace_back();
        entry.packet = {address_.queue, static_cast<const SimulatedPath*>(datagram.path)->port};
        entry.packet.bytes.reserve(datagram.size);
        entry.packet.bytes.assign(datagram.header.begin(),
                                  datagram.header.begin() + datagram.header_size);
        std::size_t size = datagram.header_size;
        for (const Slice& slice : std::span(datagram.slices).first(datagram.slice_count)) {
            require(slice.size != 0, "a slice is empty");
            const bool is_cheap_to_copy = slice.size <= 64;
            require(!datagram.stable || slice.key == key || refuses_memory || is_cheap_to_copy,
                    "a stable slice is not registered");
            entry.unread.push_back(slice);
            if (slice.key == MemoryKey::none) {
                entry.read_slices();
            }
            size += slice.size;
        }
        require(size == datagram.size && size <= traits_.max_datagram,
                "a datagram of {} bytes claims {}, and {} fit", size, datagram.size,
                traits_.max_datagram);
        if (!datagram.stable) {
            entry.read_slices();
        }
    }
    if (hardware_.device_delay == Duration{}) {
        drain();
    }
    return count;
}

void SimulatedLink::drain() noexcept {
    for (Outgoing& entry : outgoing_) {
        entry.read_slices();
        network_.carry(std::move(entry.packet));
    }
    outgoing_.clear();
}

void SimulatedLink::arrive(Packet&& packet) {
    if (packet.bytes.size() <= traits_.max_datagram &&
        incoming_cost_ + cost(packet) <= hardware_.receive_capacity) {
        incoming_cost_ += cost(packet);
        incoming_.push_back(std::move(packet));
    } else if (traits_.format == Format::wide) {
        ++overflows_;
    }
}

/// As UDP's receive offload does: one sender's datagrams of one size, and a last that is no larger.
std::size_t SimulatedLink::count_coalescable() const {
    const Packet& first = incoming_.front();
    std::size_t count = 1;
    while (traits_.format == Format::wide && count < std::min<std::size_t>(incoming_.size(), 16) &&
           incoming_[count].from == first.from &&
           incoming_[count].is_ce_marked == first.is_ce_marked && !incoming_[count].bytes.empty() &&
           incoming_[count].bytes.size() <= first.bytes.size() &&
           incoming_[count - 1].bytes.size() == first.bytes.size()) {
        ++count;
    }
    return count;
}

std::size_t SimulatedLink::receive(std::span<Arrival> arrivals) noexcept {
    if (loans_.size() > 2 * loans_kept_ + 16) {
        loans_kept_ = buffers_on_loan();
    }
    std::size_t filled = 0;
    for (; filled < arrivals.size() && !incoming_.empty(); ++filled) {
        Arrival& arrival = arrivals[filled];
        require(!arrival.buffer, "an arrival still holds its last buffer");
        const std::size_t count = count_coalescable();
        arrival.sender = incoming_.front().from;
        arrival.is_ce_marked = incoming_.front().is_ce_marked && traits_.format == Format::wide;
        arrival.segment_size = incoming_.front().bytes.size();
        const std::size_t size =
            (count - 1) * arrival.segment_size + incoming_[count - 1].bytes.size();
        const std::size_t spare = traits_.format == Format::wide ? 8 << 10 : 0;
        arrival.buffer = loans_.emplace_back(Buffer::on_heap(headroom + size + spare));
        arrival.bytes = arrival.buffer->bytes().subspan(headroom, size);
        std::byte* to = arrival.bytes.data();
        for (std::size_t index = 0; index < count; ++index) {
            to = append(to, incoming_.front().bytes);
            incoming_cost_ -= cost(incoming_.front());
            incoming_.pop_front();
        }
    }
    return filled;
}

std::size_t SimulatedLink::buffers_on_loan() {
    std::erase_if(loans_, [](const BufferRef& buffer) { return !buffer->is_shared(); });
    return loans_.size();
}

}  // namespace ucshim::simulation
