#include "protocol/simulated_link.hpp"

namespace ucshim::simulation {
namespace {

constexpr std::size_t device_address_size = 3;

/// What an `Origin` holds.
struct Source {
    Port port;
    Route route;
};

struct SimulatedPath final : Path {
    std::string describe() const noexcept override {
        return "port " + std::to_string(port) +
               (host != 0 ? " on subnet " + std::to_string(route.subnet) : "") +
               (route.to_mapping != 0 ? " through a NAT" : "") + (is_stream ? " by TCP" : "");
    }
    bool is_refused() noexcept override {
        return network->conditions.reports_closed_ports && network->station(port) == nullptr;
    }
    bool is_same_as(const Path& other) const noexcept override {
        const auto& theirs = static_cast<const SimulatedPath&>(other);
        return theirs.is_stream == is_stream && theirs.route.subnet == route.subnet &&
               theirs.route.to_mapping == route.to_mapping &&
               (can_connect() && theirs.can_connect() ? theirs.token == token
                                                      : theirs.route.stream == route.stream);
    }

    bool can_connect() const { return token != Token::none; }
    bool is_open() const {
        const Station* const station = network->station(port);
        return route.stream != 0 && station != nullptr && station->life == life;
    }
    void connect(bool /*is_needed*/) noexcept override {
        if (!can_connect() || is_open()) {
            return;
        }
        route.stream = 0;
        const Station* const station = network->station(port);
        if (!network->passes_tcp(from, port, route.subnet) ||
            (station != nullptr && station->nat_mapping != 0)) {
            return;
        }
        was_refused = station == nullptr || station->obstacles[route.subnet].resets_tcp;
        // Another life of the station closes it for its token.
        if (!was_refused && station->token() == token) {
            route.stream = ++network->streams_opened;
            life = station->life;
        }
    }
    Connect connect_result() noexcept override {
        return is_open() && network->passes_tcp(from, port, route.subnet) ? Connect::accepted
               : was_refused                                              ? Connect::refused
                                                                          : Connect::unanswered;
    }

    Network* network = nullptr;
    Port from = 0;
    Port port = 0;
    Route route;
    Token token = Token::none;
    /// Of the station that has accepted the stream.
    std::uint32_t life = 0;
    bool was_refused = false;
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
                .batch_growth = 5,
                .has_candidates = hardware.subnets != 0,
                .least_for_stream = hardware.subnets != 0 ? hardware.least_for_stream : UINT32_MAX,
                .bytes_before_stream = hardware.bytes_before_stream};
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
    return make_path(address.queue, {}, false, Token::none);
}

std::unique_ptr<Path> SimulatedLink::make_path(Port to, const Route& route, bool is_stream,
                                               Token token) {
    auto path = std::make_unique<SimulatedPath>();
    path->network = &network_;
    path->from = address_.queue;
    path->sender = path->port = to;
    path->route = route;
    path->is_stream = is_stream;
    path->token = token;
    path->life = route.from_life;
    path->host =
        traits_.has_candidates ? std::uint64_t{to} << 32 | route.to_mapping << 2 | route.subnet : 0;
    path->max_datagram = is_stream ? max_gso_size : traits_.max_datagram;
    // As with udp, whose addresses give their MTU.
    if (Station* const peer = network_.station(to);
        traits_.has_candidates && !is_stream && peer != nullptr) {
        path->max_datagram =
            std::min(path->max_datagram, peer->simulated_link()->traits_.max_datagram);
    }
    return path;
}

std::vector<std::unique_ptr<Path>> SimulatedLink::candidates(const Address& address,
                                                             Token token) noexcept {
    std::vector<std::unique_ptr<Path>> paths;
    for (const bool is_stream : {false, true}) {
        for (Subnet subnet = 0; subnet < hardware_.subnets; ++subnet) {
            paths.push_back(
                make_path(address.queue, {subnet}, is_stream, is_stream ? token : Token::none));
        }
    }
    return paths;
}

std::unique_ptr<Path> SimulatedLink::path_back(const Origin& origin, const Address&) noexcept {
    const auto [port, route] = load<Source>(origin.data());
    return traits_.has_candidates
               ? make_path(port,
                           {route.subnet, route.stream, 0,
                            route.stream == 0 ? route.from_mapping : 0, route.from_life},
                           route.stream != 0, Token::none)
               : nullptr;
}

std::unique_ptr<Path> SimulatedLink::stream_beside(const Path& path, const Address& address,
                                                   Token token) noexcept {
    if (refuses_streams) {
        return nullptr;
    }
    std::unique_ptr<Path> stream = make_path(
        address.queue, {static_cast<const SimulatedPath&>(path).route.subnet}, true, token);
    stream->connect(false);
    return stream;
}

std::unique_ptr<ByteStream> SimulatedLink::open_stream(const Path& path, const Address& address,
                                                       Token token) noexcept {
    if (refuses_streams || !traits_.has_candidates) {
        return nullptr;
    }
    const auto make_end = [](SimulatedLink& link) {
        auto end =
            std::make_unique<SimulatedStream>(link.network_, [&link] { link.on_stream_event(); });
        link.streams_.push_back(*end);
        return end;
    };
    auto ours = make_end(*this);
    if (Station* const station = network_.station(address.queue);
        station != nullptr && station->token() == token && station->nat_mapping == 0 &&
        !station->simulated_link()->refuses_streams) {
        SimulatedLink& theirs = *station->simulated_link();
        ours->join(*theirs.backlog_.emplace_back(make_end(theirs)),
                   [&network = network_, from = address_.queue, to = address.queue,
                    subnet = static_cast<const SimulatedPath&>(path).route.subnet] {
                       return network.passes_tcp(from, to, subnet);
                   });
        theirs.on_stream_event();
    }
    return ours;
}

std::unique_ptr<ByteStream> SimulatedLink::accept_stream() noexcept {
    if (backlog_.empty()) {
        return nullptr;
    }
    std::unique_ptr<ByteStream> stream = std::move(backlog_.front());
    backlog_.pop_front();
    return stream;
}

void SimulatedLink::on_stream_event() {
    has_unseen_event_ = true;
    if (Station* const station = network_.station(address_.queue)) {
        station->wake_at(network_.now());
    }
}

void SimulatedLink::cut_streams() {
    std::ranges::for_each(streams_, &SimulatedStream::cut);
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
        const auto& path = static_cast<const SimulatedPath&>(*datagram.path);
        if (path.is_stream && !path.is_open()) {
            continue;
        }
        Outgoing& entry = outgoing_.emplace_back();
        entry.packet = {.from = address_.queue, .to = path.port, .route = path.route};
        if (const Station* const own = network_.station(address_.queue)) {
            entry.packet.route.from_mapping = own->nat_mapping;
            entry.packet.route.from_life = own->life;
        }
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
        const std::uint32_t largest = path.is_stream ? max_gso_size : traits_.max_datagram;
        require(size == datagram.size && size <= largest,
                "a datagram of {} bytes claims {}, and {} fit", size, datagram.size, largest);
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
    if ((packet.route.stream != 0 || packet.bytes.size() <= traits_.max_datagram) &&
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
           incoming_[count].from == first.from && incoming_[count].route == first.route &&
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
    if (std::exchange(has_unseen_event_, false)) {
        note_stream_event();
    }
    std::size_t filled = 0;
    for (; filled < arrivals.size() && !incoming_.empty(); ++filled) {
        Arrival& arrival = arrivals[filled];
        require(!arrival.buffer, "an arrival still holds its last buffer");
        const std::size_t count = count_coalescable();
        arrival.sender = incoming_.front().from;
        append(arrival.origin.data(), bytes_of(Source{arrival.sender, incoming_.front().route}));
        arrival.is_ce_marked = incoming_.front().is_ce_marked && traits_.format == Format::wide;
        arrival.is_from_stream = incoming_.front().route.stream != 0;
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
