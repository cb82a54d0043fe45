#pragma once

#include "protocol/engine.hpp"
#include "rma/region_table.hpp"

/// What put and get send as the engine's messages, and so exactly once and in order with the
/// user's. docs/protocol.md draws them.
namespace ucshim::rma {

enum class Type : std::uint8_t {
    put,      ///< A Target, then the data. It is answered by `done` if it has an id.
    pull,     ///< A PullRequest: a put whose data the target has to fetch. Answered by `done`.
    flush,    ///< Answered by `done`, which tells whether any put without an id was refused.
    done,     ///< The operation with this id has ended.
    refused,  ///< The same, for a key or range that gives no such access.
    read,     ///< A Part. Reads are answered in order, each by `data` or `no_data`.
    data,     ///< The next bytes of the oldest read.
    no_data,  ///< The rest of the oldest read is refused.
    ping,     ///< Answered by `pong`, once all that came before has been carried out.
    pong,
};

/// Names an operation of one channel.
enum class OperationId : std::uint32_t { none = 0 };

/// Starts each message. A delivery does not tell its connection, so this does.
struct Prefix {
    protocol::ConnectionId destination;
    protocol::Nonce nonce;
    OperationId id;
    Type type;
    std::array<std::byte, 3> unused;
};

struct Target {
    Key key;
    std::uint64_t address;
};

struct PullRequest {
    Target target;
    Range source;
};

/// Sends a message of any type: the prefix, `head`, and `body`.
inline void send(protocol::Engine& engine, protocol::Connection& connection, Type type,
                 OperationId id = OperationId::none, Bytes head = {}, Bytes body = {}) {
    const Prefix prefix{connection.remote().id, connection.remote().nonce, id, type};
    const std::array parts{bytes_of(prefix), head, body};
    engine.send(connection, protocol::rma_handler, parts,
                sizeof prefix + head.size() + body.size());
}

/// Carries out the body of a `put`. False if it is refused.
inline bool apply_put(const RegionTable& regions, Bytes body) {
    if (body.size() < sizeof(Target)) {
        return false;
    }
    const auto target = load<Target>(body.data());
    const Bytes data = body.subspan(sizeof target);
    return regions.access({{target.key, target.address, data.size()}, 0, data.size()},
                          Access::write, [&](MutableBytes to) { append(to.data(), data); });
}

/// What all channels of an interface share.
struct Shared {
    protocol::Engine& engine;
    protocol::Link& link;
    RegionTable& regions;
};

/// AMD's `rep movsb` halves its speed if the destination lies a few bytes after the source, modulo
/// 4 KiB. That is how malloc's large blocks lie to the kernel's socket buffers. So a large part's
/// last bytes are fetched first, which shifts the rest within those buffers.
inline constexpr std::size_t skew = 1088;

/// What one stream moves before the others, and the application, have their turn: about 300 µs.
/// Each turn may start in a fresh page, so it is skewed too.
inline constexpr std::size_t stream_turn = (1 << 20) + skew;

}  // namespace ucshim::rma
