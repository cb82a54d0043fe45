#pragma once

#include <array>
#include <boost/container/static_vector.hpp>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/buffer.hpp"
#include "base/time.hpp"

/// What the protocol needs from a wire: bursts of datagrams, which may be lost, repeated or
/// reordered. Calls on one link never overlap.
namespace ucshim::protocol {

/// Where a wire can be reached.
struct Address {  // NOLINT(bugprone-exception-escape): equal capacities cannot overflow.
    /// A queue pair number or a UDP port: 24 bits.
    std::uint32_t queue = 0;
    /// The UCT device address, in the wire's own format. The addresses of the host's other devices
    /// may follow.
    boost::container::static_vector<std::byte, 52> device;
};

/// Random for each interface, and known only to those that were given its address.
enum class Token : std::uint64_t { none = 0 };

/// Where a datagram came from, in the wire's own terms: room for a sockaddr_in6.
using Origin = std::array<std::byte, 28>;

/// Equal for two addresses exactly when connections to them share one numbering.
using PeerKey = std::array<std::byte, 32>;

/// A resolved way to one peer. Wires derive from it; it dies before its link, and
/// may do so while datagrams that took it are still in the device.
class Path {
public:
    virtual ~Path() = default;
    /// The peer's address, for people.
    virtual std::string describe() const noexcept = 0;
    /// Asks the peer's host whether anything still listens at the address. True once it has
    /// answered an earlier call with no.
    virtual bool is_refused() noexcept { return false; }

    virtual bool is_same_as(const Path& other) const noexcept { return this == &other; }

    /// For a stream: starts to connect, unless it is connecting or connected. One that `is_needed`
    /// may use nearly all of the process's descriptors.
    virtual void connect(bool /*is_needed*/) noexcept {}
    /// What the peer's kernel has said to that.
    enum class Connect : std::uint8_t { unanswered, accepted, refused };
    virtual Connect connect_result() noexcept { return Connect::unanswered; }

    /// Its datagrams go through a TCP stream, which takes any up to `max_gso_size`.
    bool is_stream = false;
    /// It is a BulkPath, which its opener closes when it likes, and so can never be the one in use.
    bool is_bulk = false;
    /// Equal for paths to the same address of the same machine; 0 if that is our own.
    std::uint64_t host = 0;
    /// The largest datagram that fits, as far as the wire knows. A send may lower it.
    std::uint32_t max_datagram = 0;
    /// What `Arrival::sender` is for this peer's datagrams. It stays 0 where a token identifies it.
    std::uint32_t sender = 0;
};

struct Slice {
    const std::byte* data;
    std::uint32_t size;
    MemoryKey key;
};

/// What one UDP send can carry over IPv6, with GSO or without.
inline constexpr std::uint32_t max_gso_size = 65'535 - 40 - 8;
/// The least UCX_IB_SEG_SIZE.
inline constexpr std::uint32_t least_datagram = 128;
/// What Ethernet's usual MTU carries over IPv6.
inline constexpr std::uint32_t ethernet_datagram = 1500 - 40 - 8;
/// The longest message header, and a message of 32 bytes.
inline constexpr std::size_t max_header_size = 56;
/// Of one packet.
inline constexpr std::size_t max_slices = 4;
/// Of a datagram that several share, on the wide format. With its header, that is UIO_MAXIOV over
/// the 64 segments of a GSO send.
inline constexpr std::size_t max_datagram_slices = 15;

/// A header, which may include a tiny message, followed by slices, none of them empty.
struct Datagram {
    Path* path;
    std::array<std::byte, max_header_size> header;
    std::uint8_t header_size;
    std::uint8_t slice_count;
    /// The slices stay unchanged until the peer has acknowledged them or
    /// `drain` has returned. Otherwise, or if they have no key, they are good only during the call.
    bool stable;
    /// Wakes a sleeping stock peer.
    bool solicited;
    /// Header and slices together.
    std::uint32_t size;
    std::array<Slice, max_datagram_slices> slices;

    std::span<const Slice> body() const { return {slices.data(), slice_count}; }
};

/// One datagram, or several of one sender that GRO has joined. At least `LinkOptions::headroom`
/// bytes of the buffer lie before them, and whatever lies after them is free.
struct Arrival {
    BufferRef buffer;
    MutableBytes bytes;
    /// The size of each datagram but the last; `bytes.size()` if there is only one.
    std::uint32_t segment_size = 0;
    std::uint32_t sender = 0;
    /// A router has set ECN's Congestion Experienced.
    bool is_ce_marked = false;
    bool is_from_stream = false;
    Origin origin{};
};

/// One end of a TCP connection for puts and gets. It dies before its link.
class ByteStream {
public:
    virtual ~ByteStream() = default;
    /// These return how many bytes have moved, or nothing once the stream has ended. After a short
    /// count, the link's `take_stream_events` tells when to try again.
    virtual std::optional<std::size_t> read(MutableBytes) noexcept = 0;
    virtual std::optional<std::size_t> write(Bytes, bool has_more) noexcept = 0;
};

/// Stock's 8-byte header alone, or followed by a token, a nonce and 16 more sequence bits.
enum class Format : std::uint8_t { stock, wide };

struct LinkOptions {
    std::size_t headroom = 0;
    /// A stream to this link has to open with it.
    Token token = Token::none;
    /// Other devices of this host by whose addresses the link may be reached.
    std::vector<std::string> other_devices;
    /// The longest `Address::device` that can get to a peer.
    std::size_t address_room = decltype(Address::device)::static_capacity;
};

struct LinkTraits {
    /// Whether datagrams of one size can share a system call, which makes filling them worthwhile.
    bool has_gso() const { return format == Format::wide; }

    Format format;
    /// The largest datagram that this end sends or receives.
    std::uint32_t max_datagram;
    /// Windows count *cost*: the `datagram_cost + byte_cost * size` that a datagram takes of its
    /// receiver's buffer, like a socket buffer's truesize.
    std::uint32_t datagram_cost;
    std::uint32_t byte_cost;
    /// A message that follows a send this closely continues a train (see `Batcher`).
    Duration train_gap;
    /// A batch leaves once it holds this many bytes or messages.
    std::uint32_t batch_bytes;
    std::uint32_t batch_messages;
    /// Up to this size, copying a message is cheaper than lending it until it is acknowledged.
    std::uint32_t copy_limit;
    /// At most this many packets in flight have not asked for an acknowledgement. Where one is
    /// cheap, it should come while the packets' records are still in the cache.
    std::uint32_t ack_interval = UINT32_MAX;
    /// A long train's batches grow to this many times `batch_bytes`.
    std::uint32_t batch_growth = 1;
    /// No window that we advertise is wider, in datagrams. An idle sender keeps its window.
    std::uint32_t max_rwnd = UINT32_MAX;
    /// Whether `Link::candidates` and `Link::path_back` give anything.
    bool has_candidates = false;
    /// From this size, a packet is cheaper to send through a stream (see `BulkPath`).
    std::uint32_t least_for_stream = UINT32_MAX;
    /// Such packets must first have delivered this much, to be worth a connection.
    std::uint32_t bytes_before_stream = 1 << 20;
};

class Link : public Registrar {
public:
    virtual ~Link() = default;

    virtual const LinkTraits& traits() const noexcept = 0;
    virtual const Address& address() const noexcept = 0;

    /// Fails if the address is malformed; it may come from the network.
    virtual Result<PeerKey> identify(const Address&, unsigned path_index) const noexcept = 0;
    /// Fails if there is no route, naming both ends.
    virtual Result<std::unique_ptr<Path>> resolve(const Address&, unsigned path_index) noexcept = 0;

    /// Every path that might lead to a peer: those for datagrams first, each kind best first. None
    /// touches the network until it is used.
    virtual std::vector<std::unique_ptr<Path>> candidates(const Address&, Token) noexcept {
        return {};
    }
    /// The path to where a datagram of that peer came from, or null.
    virtual std::unique_ptr<Path> path_back(const Origin&, const Address&) noexcept { return {}; }

    /// A stream path to where this one leads, which has begun to connect. Null as for
    /// `open_stream`.
    virtual std::unique_ptr<Path> stream_beside(const Path&, const Address&, Token) noexcept {
        return {};
    }

    /// To where a peer's path leads. Null if descriptors are short, or the peer takes no streams.
    virtual std::unique_ptr<ByteStream> open_stream(const Path&, const Address&, Token) noexcept {
        return {};
    }
    /// The next that a peer has opened, or null.
    virtual std::unique_ptr<ByteStream> accept_stream() noexcept { return {}; }
    /// Makes the next `receive` look for new streams, which it does not do at every call.
    virtual void look_for_streams() noexcept {}
    /// Whether `receive` has found a ByteStream to be accepted, read or written.
    bool has_stream_events() const { return has_stream_events_; }
    bool take_stream_events() { return std::exchange(has_stream_events_, false); }

    /// Takes datagrams from the front and returns how many: fewer if its queue is full. One that
    /// can never be sent is taken and counted as dropped.
    virtual std::size_t send(std::span<const Datagram>) noexcept = 0;
    /// Fills empty arrivals from the front and returns how many. Never blocks.
    virtual std::size_t receive(std::span<Arrival>) noexcept = 0;
    /// What has been sent but still waits in this host's own queues, as far as the wire can tell.
    virtual std::size_t queued_bytes(const Path&) const noexcept { return 0; }
    /// Returns once the device reads no slice any more.
    virtual void drain() noexcept = 0;

    /// How much may arrive between two calls of `receive` without loss, in units of cost.
    virtual std::size_t receive_capacity() const noexcept = 0;
    /// Moves whenever that capacity has been exceeded, if the wire can tell.
    virtual std::uint64_t overflows() const noexcept { return 0; }
    /// A connection has been made that may have this many datagrams in flight.
    virtual void expect_window(std::size_t /*datagrams*/) noexcept {}

protected:
    void note_stream_event() { has_stream_events_ = true; }

private:
    bool has_stream_events_ = false;
};

}  // namespace ucshim::protocol
