#include "wire/udp/streams.hpp"

#include <sys/resource.h>

#include "wire/udp/socket.hpp"

namespace ucshim::wire::udp {
namespace {

// In one poll, so that a flood of connections leaves time for the job.
constexpr unsigned most_accepts = 64;

/// A new descriptor has the lowest number that is free, so that tells how many are in use.
bool leaves_descriptors(const Descriptor& newest, bool is_needed) {
    // For the files that a program and its libraries open in passing.
    constexpr rlim_t always_left = 16;
    rlimit limit{};
    const auto in_use = static_cast<rlim_t>(newest.get());
    return getrlimit(RLIMIT_NOFILE, &limit) != 0 ||
           (is_needed ? in_use + always_left : 2 * in_use) < limit.rlim_cur;
}

Descriptor connect_to(const std::optional<IpAddress>& source, const SocketAddress& to,
                      bool is_needed) {
    Descriptor socket = open_socket(to.any.sa_family, SOCK_STREAM);
    if (!leaves_descriptors(socket, is_needed)) {
        fail(UCS_ERR_NO_RESOURCE, "descriptors are short");
    }
    TcpStream::connect(socket, source, to);
    return socket;
}

}  // namespace

Streams::Streams(std::vector<Descriptor> listeners, const Epoll& poll_set, protocol::Token token,
                 ArrivalBuffers& buffers)
    : listeners_(std::move(listeners)), poll_set_(poll_set), token_(token), buffers_(buffers) {
    for (const Descriptor& listener : listeners_) {
        check_errno(poll_set.add(listener.get(), this, EPOLLIN | EPOLLET), "epoll_ctl");
    }
}

std::shared_ptr<PacketStream> Streams::open_for_packets(const std::optional<IpAddress>& source,
                                                        const SocketAddress& to, const Hello& hello,
                                                        bool is_needed) {
    return add_packet_stream(connect_to(source, to, is_needed), hello.purpose, hello, to);
}

std::unique_ptr<protocol::ByteStream> Streams::open_for_bytes(
    const std::optional<IpAddress>& source, const SocketAddress& to, protocol::Token token) {
    return add_byte_stream(connect_to(source, to, false),
                           Hello{.purpose = Hello::Purpose::bytes, .token = token});
}

std::shared_ptr<PacketStream> Streams::add_packet_stream(Descriptor socket, Hello::Purpose purpose,
                                                         std::optional<Hello> unsent,
                                                         const SocketAddress& peer) {
    const PacketStream::Id id{++last_id_};
    // Spread over the streams that have been added since the last time.
    if (by_id_.size() >= 2 * kept_ids_) {
        std::erase_if(by_id_, [](const auto& entry) { return entry.second.expired(); });
        std::erase_if(accepted_, [](const auto& entry) { return entry.second->has_ended(); });
        kept_ids_ = by_id_.size();
    }
    std::shared_ptr<PacketStream> stream = std::make_unique<PacketStream>(
        std::move(socket), poll_set_, purpose, unsent, id, peer, buffers_);
    by_id_.emplace(id, stream);
    all_.push_back(*stream);
    return stream;
}

std::unique_ptr<TcpStream> Streams::add_byte_stream(Descriptor socket,
                                                    std::optional<Hello> unsent) {
    auto stream =
        std::make_unique<TcpStream>(std::move(socket), poll_set_, Hello::Purpose::bytes, unsent);
    all_.push_back(*stream);
    return stream;
}

std::unique_ptr<protocol::ByteStream> Streams::take_accepted_byte_stream() {
    if (accepted_byte_streams_.empty()) {
        return nullptr;
    }
    std::unique_ptr<TcpStream> stream = std::move(accepted_byte_streams_.front());
    accepted_byte_streams_.pop_front();
    return stream;
}

std::shared_ptr<PacketStream> Streams::find(PacketStream::Id id) const {
    const auto found = by_id_.find(id);
    return found != by_id_.end() ? found->second.lock() : nullptr;
}

bool Streams::poll() noexcept {
    return arrived_.empty() && attempt([this] { return take_events(); }).value_or(false);
}

std::size_t Streams::receive(std::span<protocol::Arrival> arrivals) noexcept {
    while (!readable_.empty() && arrived_.empty()) {
        read_next();
    }
    const auto count = static_cast<std::ptrdiff_t>(std::min(arrivals.size(), arrived_.size()));
    std::move(arrived_.begin(), arrived_.begin() + count, arrivals.begin());
    arrived_.erase(arrived_.begin(), arrived_.begin() + count);
    must_look_ = must_look_ || !arrived_.empty();
    return count;
}

bool Streams::take_events() {
    may_overtake_ = may_overtake_ && !readable_.empty();
    std::array<epoll_event, 64> room;
    const std::span<const epoll_event> events = poll_set_.ready(room);
    must_look_ = events.size() == room.size();
    bool has_byte_stream_events = false;
    for (const epoll_event& event : events) {
        if (event.data.ptr == this) {
            has_backlog_ = true;
        } else if (auto* const stream = static_cast<TcpStream*>(event.data.ptr)) {
            throttle_.reset();
            stream->note_events(event.events);
            if (stream->purpose() == Hello::Purpose::bytes) {
                has_byte_stream_events = true;
            } else {
                note_event(*static_cast<PacketStream*>(stream));
            }
        }
    }
    return (has_backlog_ && accept_all()) || has_byte_stream_events;
}

/// True if a ByteStream waits to be taken.
bool Streams::accept_all() {
    has_backlog_ = false;
    for (const Descriptor& listener : listeners_) {
        int error = 0;
        for (unsigned count = 0; count < most_accepts && error == 0; ++count) {
            SocketAddress peer;
            socklen_t size = sizeof peer;
            const auto socket =
                static_cast<int>(syscall(SYS_accept4, long{listener.get()}, &peer, &size,
                                         long{SOCK_NONBLOCK | SOCK_CLOEXEC}));
            error = socket < 0 && errno != ECONNABORTED ? errno : 0;
            if (socket >= 0) {
                (void)attempt([&] { admit({socket, "accept"}, peer); });
            }
        }
        // Without descriptors, the connections wait until something else makes us poll.
        has_backlog_ = has_backlog_ || error != EAGAIN;
        must_look_ = must_look_ || error == 0;
    }
    return !accepted_byte_streams_.empty();
}

void Streams::admit(Descriptor socket, const SocketAddress& peer) {
    Hello hello;
    if (syscall(SYS_read, long{socket.get()}, &hello, sizeof hello) != sizeof hello ||
        hello.version != format_version || hello.token != token_) {
        return;
    }
    if (!leaves_descriptors(socket, hello.purpose == Hello::Purpose::packets)) {
        return;
    }
    if (hello.purpose == Hello::Purpose::packets || hello.purpose == Hello::Purpose::bulk_packets) {
        const auto stream = add_packet_stream(std::move(socket), hello.purpose, std::nullopt, peer);
        note_event(*stream);
        accepted_.emplace(stream->id(), stream);
    } else if (hello.purpose == Hello::Purpose::bytes) {
        accepted_byte_streams_.push_back(add_byte_stream(std::move(socket), std::nullopt));
    }
}

void Streams::note_event(PacketStream& stream) {
    may_overtake_ = may_overtake_ || stream.purpose() == Hello::Purpose::bulk_packets;
    if (!stream.ListHook<PacketStream>::is_linked()) {
        readable_.push_back(stream);
    }
}

void Streams::read_next() noexcept {
    PacketStream& stream = readable_.front();
    readable_.pop_front();
    stream.flush();
    stream.receive([&](protocol::Arrival&& arrival) {
        arrival.is_from_stream = true;
        append(arrival.origin.data(), bytes_of(StreamOrigin{.id = stream.id()}));
        arrived_.push_back(std::move(arrival));
    });
    if (stream.is_readable()) {
        readable_.push_back(stream);
    } else if (stream.has_ended()) {
        accepted_.erase(stream.id());
    }
}

void Streams::close_in_child() const noexcept {
    for (const Descriptor& listener : listeners_) {
        close(listener.get());
    }
    std::ranges::for_each(all_, &TcpStream::close_in_child);
}

}  // namespace ucshim::wire::udp
