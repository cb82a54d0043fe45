#pragma once

#include <optional>
#include <string>

#include "base/bytes.hpp"
#include "base/descriptor.hpp"
#include "base/time.hpp"

namespace ucshim::tool {

/// The TCP connection over which the two ends of a test swap addresses and results. Both follow
/// one script, so each knows the type of the next message.
class Control {
public:
    /// Tries until the timeout, so that either end may start first.
    static Control connect(const std::string& host, std::uint16_t port, Duration timeout);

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

    /// Runs `step`. If that fails, tells the other end why before passing the failure on.
    template <class Step>
    auto report_failure_of(Step&& step) const {
        auto result = attempt(step);
        if (!result) {
            report(result.error().message);
        }
        return value_or_fail(std::move(result));
    }

    void set_timeout(Duration timeout) const;
    int descriptor() const { return socket_.get(); }
    /// The network interface that has this end's address, or empty.
    std::string local_interface() const;

private:
    friend class Listener;

    enum class Frame : std::uint32_t { message, problem };
    struct Header {
        Frame frame;
        std::uint32_t size;
    };

    Control(Descriptor socket, Duration timeout);
    void greet() const;
    void report(std::string_view problem) const noexcept;
    void send_frame(Frame frame, Bytes body) const;
    void receive_frame(MutableBytes body) const;
    void write(Bytes bytes) const;
    void read(MutableBytes bytes) const;

    Descriptor socket_;
};

class Listener {
public:
    /// An empty `address` stands for all.
    Listener(const std::string& address, std::uint16_t port);

    /// The next connection from a `ucshim`, with that `timeout`, or nothing by the deadline.
    std::optional<Control> accept(Time deadline, Duration timeout) const;

private:
    Descriptor socket_;
};

/// Whether the name leads to one of this host's addresses. Fails if it cannot be resolved.
bool is_this_host(const std::string& name);

}  // namespace ucshim::tool
