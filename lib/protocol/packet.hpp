#pragma once

#include <array>
#include <boost/container/static_vector.hpp>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>

#include "base/bytes.hpp"
#include "base/serial.hpp"
#include "protocol/link.hpp"

/// The packet format; docs/protocol.md draws it.
namespace ucshim::protocol {

/// A packet sequence number. The stock format carries its low 16 bits.
using Psn = Serial;

/// 24 bits. `none` addresses a connection request to the interface itself.
enum class ConnectionId : std::uint32_t { none = 0xffffff };
/// Random for each connection, so that it never hears packets meant for another.
enum class Nonce : std::uint32_t { none = 0 };

inline constexpr unsigned handler_count = 32;
/// One more, on the wide format, for the messages of puts and gets.
inline constexpr std::uint8_t rma_handler = handler_count;
/// In place of a handler, in the fragments of a bundle.
inline constexpr std::uint8_t bundle_tag = rma_handler + 1;

enum class Kind : std::uint8_t {
    // Our extensions, for peers that have shown that they run ucshim. The values go on the wire.
    sack = 1,       ///< An ACK with ranges, a window and flags.
    bundle = 2,     ///< Several messages, as records.
    fragment = 3,   ///< Part of a message or bundle, with a PSN of its own.
    subpacket = 4,  ///< Part of a numbered packet that no longer fits the path's MTU.
    fin = 5,        ///< The sender's user has closed this connection.
    shutdown = 6,   ///< The sender's interface is closing.
    challenge = 7,  ///< Tests a path to an interface, like QUIC's PATH_CHALLENGE.
    response = 8,   ///< Goes back to where a challenge came from.
    // Stock's.
    message,
    keepalive,  ///< Any PUT: none of them is ever applied.
    creq,       ///< Connection request
    crep,       ///< Connection reply
    ack,
    nack,
    malformed,  ///< What `classify` says of anything else.
};

constexpr bool is_extension(Kind kind) {
    return kind <= Kind::response;
}

constexpr bool is_path_test(Kind kind) {
    return kind == Kind::challenge || kind == Kind::response;
}

constexpr bool is_handshake(Kind kind) {
    return kind == Kind::creq || kind == Kind::crep;
}

constexpr bool has_psn(Kind kind) {
    return kind != Kind::ack && kind != Kind::nack && kind != Kind::sack && kind != Kind::subpacket;
}

constexpr bool carries_messages(Kind kind) {
    return kind == Kind::message || kind == Kind::bundle || kind == Kind::fragment;
}

/// What a packet holds, apart from its place in a connection. It travels as one word: built byte by
/// byte in memory, as in an `optional`, it would stall the processor for each fragment.
struct alignas(4) Content {
    Kind kind = Kind::ack;
    /// The handler of a message or fragment, or `bundle_tag`.
    std::uint8_t tag = 0;
    /// The size of the whole that a fragment or subpacket is part of.
    std::uint16_t total = 0;
};

struct Header {
    Content content;
    bool ack_request = false;
    /// A message has no bit to spare for this, so it never says so.
    bool is_from_ucshim = false;
    ConnectionId destination = ConnectionId::none;
    Psn psn;
    Psn ack;
    Nonce nonce = Nonce::none;
    Token token = Token::none;
};

namespace layout {

inline constexpr std::uint32_t destination = 0xffffff;
inline constexpr std::uint32_t message = 1U << 24;
inline constexpr std::uint32_t ack_request = 1U << 25;
inline constexpr std::uint32_t rma = 1U << 26;
inline constexpr unsigned handler_shift = 27;
inline constexpr std::uint32_t nack = 1U << 27;
inline constexpr std::uint32_t put = 1U << 28;
inline constexpr std::uint32_t control = 1U << 29;
inline constexpr std::uint32_t upgraded = 1U << 31;
/// Stock would take such a packet for a NACK and discard its body.
inline constexpr std::uint32_t extension = nack | 1U << 30 | upgraded;
/// A whole top byte that no packet has.
inline constexpr std::uint32_t length_prefix = extension | put | control;

struct Stock {
    std::uint32_t type;
    std::uint16_t psn;
    std::uint16_t ack;
};

struct Wide {
    std::uint16_t psn_high;
    std::uint16_t ack_high;
    Nonce nonce;
    Token token;
};

static_assert(sizeof(Stock) == 8 && sizeof(Wide) == 16 && sizeof(Content) == 4);

constexpr std::uint32_t type_bits(Content content) {
    switch (content.kind) {
    case Kind::message:
        return message | std::uint32_t{content.tag} << handler_shift |
               (content.tag == rma_handler ? rma : 0);
    case Kind::keepalive:
        return upgraded | put;
    case Kind::creq:
    case Kind::crep:
        return upgraded | control;
    case Kind::ack:
        return upgraded;
    case Kind::nack:
        return upgraded | nack;
    default:
        return extension;
    }
}

}  // namespace layout

constexpr std::uint32_t header_size(Format format, Kind kind) {
    return sizeof(layout::Stock) + (format == Format::wide ? sizeof(layout::Wide) : 0) +
           (is_extension(kind) ? sizeof(Content) : 0);
}

/// Writes `header_size` bytes.
inline void encode(Format format, const Header& header, std::byte* to) {
    const std::uint32_t type = static_cast<std::uint32_t>(header.destination) |
                               layout::type_bits(header.content) |
                               (header.ack_request ? layout::ack_request : 0);
    to = append(to, bytes_of(layout::Stock{type, header.psn.low(), header.ack.low()}));
    if (format == Format::wide) {
        to = append(to, bytes_of(layout::Wide{header.psn.high(), header.ack.high(), header.nonce,
                                              header.token}));
    }
    if (is_extension(header.content.kind)) {
        append(to, bytes_of(header.content));
    }
}

/// Tells the kind of a packet that is no message.
Content classify(std::uint32_t type, Bytes after_header);

/// Whether it is a single message that asks for no acknowledgement.
inline bool is_plain_message(Format format, Bytes datagram) {
    return datagram.size() >= header_size(format, Kind::message) &&
           (load<std::uint32_t>(datagram.data()) & (layout::message | layout::ack_request)) ==
               layout::message;
}

/// False if the datagram is malformed. Otherwise its body follows `header_size` bytes.
inline bool decode(Format format, Bytes datagram, Header& header) {
    const std::size_t size = header_size(format, Kind::message);
    if (datagram.size() < size) {
        return false;
    }
    const auto stock = load<layout::Stock>(datagram.data());
    const auto wide =
        format == Format::wide ? load<layout::Wide>(&datagram[sizeof stock]) : layout::Wide{};
    header.destination = ConnectionId{stock.type & layout::destination};
    header.ack_request = (stock.type & layout::ack_request) != 0;
    header.psn = Psn(std::uint32_t{wide.psn_high} << 16 | stock.psn);
    header.ack = Psn(std::uint32_t{wide.ack_high} << 16 | stock.ack);
    header.nonce = wide.nonce;
    header.token = wide.token;
    if ((stock.type & layout::message) != 0) [[likely]] {
        header.is_from_ucshim = false;
        const bool is_rma = format == Format::wide && (stock.type & layout::rma) != 0;
        header.content = {
            Kind::message,
            is_rma ? rma_handler : static_cast<std::uint8_t>(stock.type >> layout::handler_shift)};
        return true;
    }
    header.is_from_ucshim = (stock.type & layout::upgraded) != 0;
    header.content = classify(stock.type, datagram.subspan(size));
    return header.content.kind != Kind::malformed;
}

/// Precedes each packet of a datagram that has several, and gives its size.
class LengthPrefix {
public:
    explicit LengthPrefix(std::uint32_t size) : word_(layout::length_prefix | size) {}

    static bool starts(Bytes datagram) {
        return datagram.size() >= sizeof(LengthPrefix) &&
               (load<std::uint32_t>(datagram.data()) & ~size_mask) == layout::length_prefix;
    }

    /// Takes the first packet off a datagram that starts with one. If its size is too large, all is
    /// taken and the packet is empty.
    static MutableBytes take_packet(MutableBytes& datagram) {
        const MutableBytes all = std::exchange(datagram, {});
        const std::size_t size = load<std::uint32_t>(all.data()) & size_mask;
        if (size > all.size() - sizeof(LengthPrefix)) {
            return {};
        }
        datagram = all.subspan(sizeof(LengthPrefix) + size);
        return all.subspan(sizeof(LengthPrefix), size);
    }

private:
    static constexpr std::uint32_t size_mask = 0xffffff;

    [[maybe_unused]] std::uint32_t word_;
};

/// For people. `start` is as much as is known of a datagram of `size` bytes.
std::string describe(Format format, Bytes start, std::size_t size);

/// Precedes each message of a bundle.
struct RecordHeader {
    std::uint16_t size;
    std::uint16_t handler;
};

/// Writes a record's header, and returns the place of its message.
inline std::byte* start_record(std::byte* place, std::uint8_t handler, std::size_t size) {
    return append(place, bytes_of(RecordHeader{static_cast<std::uint16_t>(size), handler}));
}

struct Record {
    std::uint8_t handler;
    MutableBytes bytes;
};

bool is_whole_bundle(Bytes body);

/// Takes the first message off a whole bundle, such as `decode` accepts.
inline Record take_record(MutableBytes& bundle) {
    const auto header = load<RecordHeader>(bundle.data());
    const MutableBytes bytes = bundle.subspan(sizeof header, header.size);
    bundle = bundle.subspan(sizeof header + header.size);
    return {static_cast<std::uint8_t>(header.handler), bytes};
}

/// Starts the body of a subpacket: where the rest belongs in the packet.
using SubpacketOffset = std::uint16_t;

/// Consecutive packets that arrived beyond a gap.
struct SackRange {
    std::uint16_t first;
    std::uint16_t last;
};

/// The body of a SACK: this, then ranges in ascending order.
struct Sack {
    /// With these it still fits InfiniBand's least MTU.
    static constexpr std::size_t max_ranges = 53;
    enum Flag : std::uint8_t {
        pause = 1,      ///< Our application is behind: admit no new sends to it.
        ecn_echo = 2,   ///< A packet came with a Congestion Experienced mark.
        truncated = 4,  ///< More ranges exist than are listed.
        refusing = 8,   ///< Messages are refused for want of room, so a gap is no sign of loss.
        overflow = 16,  ///< The receive buffer has just overflowed, which may explain the gaps.
    };
    bool has(Flag flag) const { return (flags & flag) != 0; }

    std::uint8_t flags = 0;
    /// Packets that came twice since the last SACK, and so were retransmitted too early (D-SACK).
    std::uint8_t duplicates = 0;
    std::uint16_t max_datagram = 0;
    /// How much the peer may have in flight, in units of cost.
    std::uint32_t rwnd = 0;
    /// In a probe, when it left, on its sender's clock. As in TCP's timestamp option, the SACK that
    /// answers echoes it; otherwise both are 0.
    std::int64_t stamp = 0;
    std::int64_t echo = 0;
    /// How much of the next packet has come as subpackets. Its retransmission starts there, or a
    /// queue that is shorter than the packet would drop the same part every time.
    SubpacketOffset reassembled = 0;
    std::array<std::byte, 6> unused{};
};

inline constexpr std::size_t max_sack_size = sizeof(Sack) + Sack::max_ranges * sizeof(SackRange);

/// A process, for diagnostics only.
struct ProcessName {
    std::array<char, 16> host{};
    std::uint32_t pid = 0;

    /// Safe to print, whatever a peer sent.
    std::string describe() const;
};

/// What it takes to reach one connection of an interface.
struct Credentials {
    Token token = Token::none;
    ConnectionId id = ConnectionId::none;
    Nonce nonce = Nonce::none;

    bool operator==(const Credentials&) const = default;
};

/// The body of a CREQ or a CREP: who is speaking.
struct Handshake {
    Credentials sender;
    ProcessName name;
    // In a CREQ only.
    Address address;
    std::uint32_t number = 0;
    std::uint8_t path_index = 0;
};

/// Stock's 40 bytes, the token and the nonce, and the longest device address.
using EncodedHandshake = boost::container::static_vector<std::byte, 104>;

EncodedHandshake encode(Format format, Kind kind, const Handshake& handshake);
std::optional<Handshake> decode_handshake(Format format, Kind kind, Bytes body);

/// The body of a challenge or a response. Padding may follow.
struct [[gnu::packed]] PathTest {
    void set_sender(const Address& address);
    /// Empty if it is malformed.
    std::optional<Address> sender() const;

    /// The sender's, for the response.
    Token token;
    /// Unpredictable, and echoed.
    std::uint64_t id;
    std::uint32_t queue;
    std::uint8_t path_index;
    /// The challenge was prompted by one of the peer's, and so prompts none in turn.
    std::uint8_t is_triggered;
    std::uint8_t device_size;
    std::array<std::byte, decltype(Address::device)::static_capacity> device;
};

}  // namespace ucshim::protocol
