#pragma once

#include <array>

#include "protocol/context.hpp"

namespace ucshim::protocol {

/// Whatever gives the Packetizer packets, and has to hear what became of them.
class PacketSource : public ListHook<PacketSource> {
public:
    virtual void on_sent(TxPacket& packet) = 0;
    /// The link had no room for it. Null stands for an ACK.
    virtual void on_link_full(TxPacket* packet) = 0;

protected:
    ~PacketSource() = default;
};

/// Turns the packets of all connections into datagrams, and hands those to the link in batches.
/// Where the link has GSO, consecutive packets share datagrams as their `GsoCursor`s say.
///
/// A call that returns false has found the link full: it has not taken its packet, and has handed
/// back those that the link refused.
///
/// Invariant: the batch is empty between the engine's calls.
class Packetizer {
public:
    /// Where a packet goes.
    struct Route {
        PacketSource& source;
        Path& path;
        /// The largest datagram that gets there.
        std::uint32_t mtu;
    };

    explicit Packetizer(Context& context) : context_(context), format_(context.traits.format) {}

    bool empty() const { return size_ == 0; }
    /// Whether the link refused some of the last batch.
    bool was_link_full() const { return was_link_full_; }

    bool add(const Route& route, const Header& header, TxPacket& packet);
    /// For a packet that has no PSN. `write` fills up to `max_sack_size` bytes and returns them.
    bool add_ack(const Route& route, const Header& header, bool solicited, const auto& write) {
        if (!make_room()) {
            return false;
        }
        GatherList body;
        body.add(write(MutableBytes(scratch_[size_])));
        start_datagram(route, header, nullptr, body).solicited = solicited;
        return true;
    }
    [[gnu::noinline]] bool send_batch();

    // These two send at once, and leave it to the caller to account for the packet.

    /// While the batch is empty.
    bool send_alone(Path& path, const Header& header, const TxPacket& packet);
    /// For a packet that has become too large for the path, since its content cannot change. If the
    /// link fills up, the next call goes on where this one stopped.
    [[gnu::noinline]] bool send_split(const Route& route, const Header& header, TxPacket& packet);

private:
    /// What one datagram carries: consecutive packets of one source, or none.
    struct Contents {
        PacketSource* source;
        TxPacket* first;
        std::uint32_t count;
        /// They carry messages, and are sent for the first time.
        bool is_new;

        void for_each_packet(const auto& visit) const;
    };

    /// The most segments that Linux takes in one GSO send.
    static constexpr std::size_t capacity = 64;

    bool make_room() { return size_ < capacity || send_batch(); }
    void write_header(Datagram& datagram, Path& path, const Header& header) const;
    Datagram& start_datagram(const Route& route, const Header& header, TxPacket* packet,
                             const GatherList& body);
    [[gnu::noinline]] bool fill_last_datagram(const Route& route, const Header& header,
                                              const TxPacket& packet);

    Context& context_;
    const Format format_;
    std::size_t size_ = 0;
    bool was_link_full_ = false;
    std::array<Contents, capacity> contents_{};
    std::array<Datagram, capacity> datagrams_{};
    /// For each datagram, room for the bytes that no packet holds.
    std::array<std::array<std::byte, max_sack_size>, capacity> scratch_{};
};

}  // namespace ucshim::protocol
