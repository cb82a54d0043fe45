#pragma once

#include <string>

#include "base/bytes.hpp"
#include "base/descriptor.hpp"
#include "commands.hpp"

namespace ucshim::tool {

/// The TCP connection over which the two ends of a ping swap addresses and results. Both follow
/// one script, so each knows the type of the next message.
class Control {
public:
    /// Tries until the timeout, so that either end may start first.
    static Control connect(const PingOptions& options);
    /// Listens until a `ucshim ping` has connected, and no longer.
    static Control accept(const PingOptions& options);

    template <class Message>
    void send(const Message& message) const {
        send_frame(Frame::message, bytes_of(message));
    }

    /// Fails with the other end's own words if it has given up.
    template <class Message>
    Message receive() const {
        Message message{};
        receive_frame(std::as_writable_bytes(std::span(&message, 1)));
        return message;
    }

    /// Tells the other end why this one gives up, if it still listens.
    void report(std::string_view problem) const noexcept;

    void set_timeout(Duration timeout) const;
    int descriptor() const { return socket_.get(); }
    /// The network interface that has this end's address, or empty.
    std::string local_interface() const;

private:
    enum class Frame : std::uint32_t { message, problem };
    struct Header {
        Frame frame;
        std::uint32_t size;
    };

    Control(Descriptor socket, Duration timeout);
    void greet() const;
    void send_frame(Frame frame, Bytes body) const;
    void receive_frame(MutableBytes body) const;
    void write(Bytes bytes) const;
    void read(MutableBytes bytes) const;

    Descriptor socket_;
};

}  // namespace ucshim::tool
