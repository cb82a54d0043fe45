#pragma once

#include <array>
#include <span>

#include "protocol/endpoint.hpp"

namespace ucshim::protocol {

/// The datagrams for one call to the link, and the packets that they stand for.
class Batch {
public:
    /// Consecutive packets of one flight. An acknowledgement has none.
    struct Load {
        Flight* flight;
        Outbound* first;
        std::uint32_t count;
        /// They are whole, carry messages, and leave for the first time.
        bool is_new;

        void for_each_packet(const auto& visit) const {
            if (count == 0) {
                return;
            }
            auto packet = List<Outbound>::s_iterator_to(*first);
            for (std::uint32_t left = count; left != 0; --left) {
                visit(*packet++);
            }
        }
    };

    struct Contents {
        std::span<const Datagram> datagrams;
        std::span<const Load> loads;
    };

    explicit Batch(Format format)
        : format_(format), message_header_size_(header_size(format, Kind::message)) {}

    std::size_t size() const { return size_; }
    bool is_full() const { return size_ == capacity; }
    /// Whether a whole segmented send still fits, at Ethernet's MTU.
    bool has_room_for_send() const {
        return capacity - size_ > largest_send / PathLimit::ethernet + 1;
    }

    /// `max_status_size` bytes that last as long as the next datagram, for what no packet holds.
    std::byte* scratch() { return scratch_[size_].data(); }

    Datagram& add(Flight& flight, Outbound* packet, const Header& header, const Gather& body) {
        loads_[size_] = {&flight, packet, packet != nullptr ? 1U : 0U, false};
        Datagram& datagram = datagrams_[size_++];
        describe(datagram, flight.endpoint, header);
        add_body(datagram, body);
        return datagram;
    }
    /// Only a first copy is stable: a resend may still be in the device's queue when the first
    /// copy's acknowledgement comes.
    void add_new(Flight& flight, Outbound& packet, const Header& header) {
        add(flight, &packet, header, packet.body).stable = true;
        loads_[size_ - 1].is_new = true;
    }

    /// Whether the last datagram ends with the packet before this one, and is new.
    bool ends_just_before(const Flight& flight, const Outbound& packet) const;
    /// These two are for such a datagram, and do nothing if it would then exceed `limit`.
    void pad_last(std::uint32_t gap, std::uint32_t limit);
    bool join_last(const Outbound& packet, const Header& header, std::uint32_t limit);

    /// Empties the batch. What it had stays valid until the next is begun.
    Contents take() {
        const std::size_t count = std::exchange(size_, 0);
        return {{datagrams_.data(), count}, {loads_.data(), count}};
    }

    /// While the batch is empty: a datagram that is sent by itself, with no slices yet.
    Datagram& begin_lone(const Endpoint& endpoint, const Header& header, std::uint32_t body_size) {
        Datagram& datagram = datagrams_.front();
        describe(datagram, endpoint, header);
        datagram.size += body_size;
        return datagram;
    }
    /// Where that datagram's header ends, if it is a message.
    std::byte* after_lone_header() { return &datagrams_.front().header[message_header_size_]; }

private:
    static constexpr std::size_t capacity = 64;

    void describe(Datagram& datagram, const Endpoint& endpoint, const Header& header) const {
        datagram.path = endpoint.peer->path.get();
        encode(format_, header, datagram.header.data());
        datagram.header_size = header_size(format_, header.content.kind);
        datagram.size = datagram.header_size;
        datagram.stable = datagram.solicited = false;
        datagram.slice_count = 0;
    }
    static void add_body(Datagram& datagram, const Gather& body) {
        Slice* place = datagram.slices.data() + datagram.slice_count;
        datagram.slice_count += body.count;
        datagram.size += body.size;
        // The fixed bound has the loop unrolled, where it would become a call to memcpy.
        for (std::size_t index = 0; index < max_slices && index < body.count; ++index) {
            *place++ = body.slices[index];
        }
    }

    const Format format_;
    const std::uint32_t message_header_size_;
    std::size_t size_ = 0;
    std::array<Load, capacity> loads_{};
    std::array<Datagram, capacity> datagrams_{};
    std::array<std::array<std::byte, max_status_size>, capacity> scratch_{};
};

}  // namespace ucshim::protocol
