#pragma once

#include <infiniband/verbs.h>
#include <sys/socket.h>
#include <sys/un.h>

#include <array>
#include <atomic>
#include <cstdint>
#include <memory>
#include <span>

/// The network: one mailbox in shared memory for each queue pair. A sender claims a cell only
/// while the owner has a receive posted for it; the owner copies it out when it polls.
namespace test_device {

inline constexpr std::size_t largest_mtu = 4096;

/// What the packet's headers would carry.
struct Envelope {
    std::uint32_t source_queue;
    std::uint16_t source_lid;
    std::uint16_t size;
    std::uint8_t service_level;
    std::uint8_t traffic_class;
    bool global;
    bool ipv4;
};

struct Gids {
    ibv_gid source;
    ibv_gid destination;
};

/// Where a completion queue's events go: a datagram socket, and the word to send to it.
struct EventSocket {
    sockaddr_un address;
    socklen_t address_size = 0;
    std::uint64_t cookie;

    void post_event() const;
};

enum class Armed : std::uint8_t { no, solicited, any };

/// Fires once, if `armed` asks for this kind of completion.
void notify(std::atomic<Armed>& armed, const EventSocket&, bool solicited);

/// What a port checks before it takes a packet.
struct Identity {
    std::uint32_t qkey;
    std::uint32_t mac;
    std::uint16_t pkey;
    std::uint16_t lid;
    std::uint16_t lid_mask;
};

class Mailbox {
public:
    /// A small datagram lies in its cell, so that a stream of them stays in cache.
    struct alignas(128) Cell {
        std::atomic<std::uint32_t> stamp;
        Envelope envelope;
        std::array<std::byte, 80> small;
        Gids gids;
    };

    struct Detach {
        void operator()(Mailbox*) const;
    };
    using Ref = std::unique_ptr<Mailbox, Detach>;

    /// Takes the next free queue pair number, or the first from `lowest` on if that is not 0.
    static Ref create(std::uint32_t receives, std::uint32_t lowest);
    /// Null if there is no such queue pair.
    static Ref find(std::uint32_t number);
    /// Frees the number.
    void close();
    /// False once the number is free or someone else's.
    bool is_current() const;

    /// Returns false if no receive is posted. `known_posted` is the sender's own note of the
    /// owner's count, which spares it a cache miss.
    bool deliver(const Envelope&, const Gids&, std::span<const ibv_sge>,
                 std::uint32_t& known_posted);

    /// The datagram at `position`, if it has come.
    Cell* peek(std::uint32_t position);
    std::byte* payload(std::uint32_t position, std::size_t size);
    /// Returns when every datagram whose sender might have missed the arming can be polled.
    void arm(Armed, std::uint32_t position);
    /// Refuses further datagrams, and returns the position after the last one taken.
    std::uint32_t withdraw_receives();

    std::uint32_t number = 0;
    Identity identity{};
    EventSocket event_socket{};
    std::atomic<bool> accepting = false;
    alignas(128) std::atomic<Armed> armed = Armed::no;
    alignas(128) std::atomic<std::uint32_t> posted = 0;

private:
    Cell& cell(std::uint32_t position);

    alignas(128) std::atomic<std::uint32_t> claimed_ = 0;
    alignas(128) std::uint32_t cells_ = 0;
    int segment_ = 0;
};

/// Copies the entries' bytes, back to back.
void gather(std::byte* to, std::span<const ibv_sge>);

}  // namespace test_device
