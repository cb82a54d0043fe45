#pragma once

#include "rma/messages.hpp"

namespace ucshim::rma {

/// Serves one stream that a peer has opened: it reads `Part`s, and answers each with that part's
/// bytes, straight from the registered memory. The kernel copies them during the call, so nothing
/// refers to the memory afterwards.
///
/// It refuses a part by ending the stream. The peer then asks again by message, and hears why.
class StreamServer {
public:
    explicit StreamServer(std::unique_ptr<protocol::ByteStream> stream)
        : stream_(std::move(stream)) {}

    struct Outcome {
        std::size_t bytes = 0;
        bool has_ended = false;
    };
    /// Stops once the stream would block, or it has sent `stream_turn` bytes.
    Outcome serve(const RegionTable& regions) noexcept;

private:
    std::size_t waiting() const { return end_ - next_; }
    bool read_requests();

    std::unique_ptr<protocol::ByteStream> stream_;
    std::array<std::byte, 64 * sizeof(Part)> requests_;
    std::size_t next_ = 0;
    std::size_t end_ = 0;
    /// Of the request at `next_`.
    std::uint64_t sent_ = 0;
};

}  // namespace ucshim::rma
