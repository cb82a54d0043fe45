#pragma once

#include <memory>

#include "protocol/path_race.hpp"
#include "protocol/path_user.hpp"

namespace ucshim::protocol {

/// A TCP stream for a peer's large packets, beside the datagram path that keeps all others.
///
/// On a fast link, the kernel's work for each datagram limits a transfer. Every NIC segments TCP,
/// and a stream takes the largest message whole. But loss hurts a stream far more than datagrams,
/// and on a slow link it gains nothing. So it is opened only once datagrams have delivered enough
/// bytes fast and without loss, or have outgrown the peer's socket, whose buffer cannot grow as
/// TCP's does. It is used only once a challenge on it has been answered. Each
/// time that it stalls or cannot be opened, four times as many bytes are needed.
class BulkPath : public Timer {
public:
    BulkPath(Context& context, PathUsers& users)
        : Timer(Purpose::bulk_path), context_(context), users_(users) {}

    /// Null unless it is ready.
    Path* use() {
        was_used_ = true;
        return is_validated_ ? path_.get() : nullptr;
    }

    /// Datagrams have taken `time` to deliver `bytes`. True if it is time to `open` a stream.
    bool note_delivery(std::uint32_t bytes, Duration time);
    /// Four times as much must follow, so that chance does not make a lossy link look clean.
    void note_loss() {
        fast_bytes_ = -3 * bytes_needed();
        clean_bytes_ = 0;
    }
    /// The peer's socket has overflowed, and dropped so much. True as for `note_delivery`.
    bool note_overflow(std::uint32_t bytes);
    /// A pause of the peer has outlasted the `rwnd` that its socket allows. On a congested link
    /// that happens too, so it counts only once the link has shown itself free of loss.
    bool note_full_rwnd(std::uint32_t rwnd) {
        return fast_bytes_ >= 0 && clean_bytes_ >= bytes_needed() && note_overflow(rwnd);
    }
    void note_streamed(std::uint32_t bytes);

    /// `stream` is null if the link has none for this peer.
    void open(std::unique_ptr<Path> stream, const PathRace::Target& target);
    void on_response(std::uint64_t id) { is_validated_ = is_validated_ || (path_ && id == id_); }
    void on_timer();
    void give_up();
    void close();

private:
    static constexpr unsigned most_failures = 5;

    std::int64_t bytes_needed() const {
        return std::int64_t{context_.traits.bytes_before_stream} << 2 * failures_;
    }

    Context& context_;
    PathUsers& users_;
    std::unique_ptr<Path> path_;
    /// Of the challenge.
    std::uint64_t id_ = 0;
    /// Delivered since the last loss or failure. Slow deliveries count against it.
    std::int64_t fast_bytes_ = 0;
    /// The same at any speed.
    std::int64_t clean_bytes_ = 0;
    std::int64_t overflowed_bytes_ = 0;
    Duration sample_time_{};
    std::uint32_t sample_bytes_ = 0;
    std::uint8_t failures_ = 0;
    bool is_validated_ = false;
    bool was_used_ = false;
};

}  // namespace ucshim::protocol
