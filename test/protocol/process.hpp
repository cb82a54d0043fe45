#pragma once

#include <unordered_map>

#include "protocol/ledger.hpp"
#include "protocol/simulated_link.hpp"

namespace ucshim::simulation {

/// Default settings, with a seed, a token and a pid from the dice.
Config make_config(Format format, Dice& dice);

/// The shipping engine, driven as lib/transport drives it, under an application that reports to
/// the ledger. Destroying it is a crash.
class Process final : public Node {
public:
    enum class State {
        polling,
        computing,  ///< Only the background thread runs.
        stopped,
    };
    enum class Method { copy, fill, zero_copy };

    /// A send or a flush, which may have to wait its turn and may have a completion.
    struct Request : Arbiter::Element {
        Stream* stream = nullptr;
        /// Empty for a flush or a check.
        std::optional<Method> method;
        /// The messages of its stream up to and including its own.
        std::uint32_t count = 0;
        std::vector<std::byte> lent;
        /// Empty until it has ended.
        std::optional<ucs_status_t> status;
    };

    Process(Network& network, Ledger& ledger, Port port, const Hardware& hardware,
            const Config& config);
    ~Process() override;

    Engine& engine() { return engine_; }
    SimulatedLink& link() { return link_; }
    Connection& connection(const Stream& stream) { return *connections_.at(stream.id); }
    State state() const { return state_; }
    void set_state(State state);

    SimulatedLink* simulated_link() override { return &link_; }
    Token token() const override { return engine_.token(); }
    std::uint32_t max_message() const override { return engine_.max_message(); }
    bool has_backlog() const override { return state_ != State::polling || has_returned_; }
    Stream& connect(Port to, Token token) override;
    Stream& create(Port to) override;
    Credentials credentials(const Stream& stream) override;
    void pair(Stream& stream, const Credentials& remote) override;
    void send(Stream& stream, std::uint32_t size) override { send(stream, size, Method::copy); }
    const Request& send(Stream& stream, std::uint32_t size, Method method);
    const Request& flush(Stream& stream);
    void check(Stream& stream) override;
    void cancel(Stream& stream);
    void close(Stream& stream) override;
    /// Shuts down, and runs the network until all is acknowledged or the time is up.
    bool leave(Duration limit);
    /// Closes the interface as lib/transport does, and returns how long that took.
    Duration shut_down();
    std::vector<std::string> take_warnings();

    /// Requests that have not ended.
    std::size_t open_requests() const { return open_requests_; }
    /// Whether it holds no packet, buffer, waiter, flight or request.
    bool is_at_rest();

private:
    void arrive(Packet&& packet) override;
    void run() override;
    void plan_wake_up();

    Stream& adopt(Connection& connection, Port to);
    Request& make_request(Stream& stream, std::optional<Method> method);
    const Request& submit(Request& request);
    bool try_request(Request& request);
    ucs_status_t try_send(Connection& connection, Request& request);
    void end(Request& request, ucs_status_t status);
    void purge(Stream& stream);

    void take_messages(void (DeliveryQueue::*take)(std::vector<Delivery>&));
    void take_completions(ConnectionId of = ConnectionId::none);
    void dispatch();

    // The engine reads lent memory until it is gone.
    std::deque<Request> requests_;
    SimulatedLink link_;
    Engine engine_;
    std::unordered_map<std::uint32_t, Connection*> connections_;
    std::vector<Delivery> deliveries_;
    std::size_t open_requests_ = 0;
    std::uint64_t steps_unchecked_ = 0;
    State state_ = State::polling;
    /// The application is polling again, but has not yet seen what came meanwhile.
    bool has_returned_ = false;
};

}  // namespace ucshim::simulation
