#include "protocol/process.hpp"

namespace ucshim::simulation {

Config make_config(Format format, Dice& dice) {
    static const Settings::Ud defaults = Settings::defaults().ud;
    return {.ud = defaults,
            .seed = dice.roll(),
            .token = format == Format::wide ? Token{dice.roll() | 1ULL << 40} : Token::none,
            .name = {{"simulated"}, dice.roll() | 1},
            .headroom = SimulatedLink::headroom};
}

Process::Process(Network& network, Ledger& ledger, Port port, const Hardware& hardware,
                 const Config& config)
    : Node(network, ledger, port), link_(network, port, hardware), engine_(link_, network, config) {
    for (std::uint8_t handler = 0; handler < handler_count; ++handler) {
        engine_.deliveries().set_async(handler, handler % 8 < 3);
    }
}

Process::~Process() {
    take_messages(
        &DeliveryQueue::take_all);  // They were acknowledged, so the ledger counts on them.
}

void Process::set_state(State state) {
    state_ = state;
    has_returned_ = true;
    wake_at(network_.now());
}

Stream& Process::adopt(Connection& connection, Port to) {
    Stream& stream = ledger_.open(port(), to);
    require(connection.owner() == nullptr, "a connection was given out twice");
    connection.set_owner(&stream);
    connections_.emplace(stream.id, &connection);
    plan_wake_up();
    return stream;
}

Stream& Process::connect(Port to, Token token) {
    return adopt(engine_.connect(address_of(to), token, 0), to);
}

Stream& Process::create(Port to) {
    return adopt(engine_.connections().create(0), to);
}

Credentials Process::credentials(const Stream& stream) {
    return connection(stream).credentials();
}

void Process::pair(Stream& stream, const Credentials& remote) {
    engine_.connections().pair(connection(stream), address_of(stream.to), remote);
    plan_wake_up();
}

Process::Request& Process::make_request(Stream& stream, std::optional<Method> method) {
    Request& request = requests_.emplace_back();
    request.stream = &stream;
    request.method = method;
    request.count = stream.sizes.size();
    ++open_requests_;
    return request;
}

const Process::Request& Process::send(Stream& stream, std::uint32_t size, Method method) {
    stream.sizes.push_back(size);
    return submit(make_request(stream, method));
}

const Process::Request& Process::flush(Stream& stream) {
    return submit(make_request(stream, std::nullopt));
}

const Process::Request& Process::submit(Request& request) {
    if (!try_request(request)) {
        require(engine_.pending().add(connection(*request.stream), request),
                "a request may neither go on nor wait");
    }
    plan_wake_up();
    return request;
}

/// False if it has to wait.
bool Process::try_request(Request& request) {
    Connection& sender = connection(*request.stream);
    if (!request.method && request.count == request.stream->cancelled) {
        request.count = 0;
    }
    const ucs_status_t status =
        request.method ? try_send(sender, request) : engine_.flush(sender, &request);
    if (status != UCS_INPROGRESS && status != UCS_ERR_NO_RESOURCE) {
        end(request, status);
    }
    return status != UCS_ERR_NO_RESOURCE;
}

ucs_status_t Process::try_send(Connection& connection, Request& request) {
    if (const ucs_status_t status = connection.admit(); status != UCS_OK) {
        return status;
    }
    Stream& stream = *request.stream;
    const std::uint32_t number = stream.accepted++;
    require(request.count == stream.accepted, "stream {} let a message overtake", stream.id);
    const std::uint8_t handler = Ledger::handler(stream, number);
    std::vector<std::byte> message = Ledger::message(stream, number);
    // Short headers and long ones are kept in different places.
    const Bytes head = Bytes(message).first(
        std::min<std::size_t>(message.size(), Ledger::least_size + number % 3 * 24));
    const Bytes rest = Bytes(message).subspan(head.size());

    if (request.method == Method::zero_copy) {
        const auto half = static_cast<std::uint32_t>(rest.size() / 2);
        const std::array<Slice, 2> slices{
            {{rest.data(), half, SimulatedLink::key},
             {rest.data() + half, static_cast<std::uint32_t>(rest.size() - half),
              SimulatedLink::key}}};
        engine_.send_zero_copy(connection, handler, head, slices, &request);
        request.lent = std::move(message);
        return UCS_INPROGRESS;
    }
    if (request.method == Method::fill) {
        BufferRef buffer = engine_.take_buffer(engine_.max_message());
        append(buffer->data(), message);
        engine_.send_filled(connection, handler, std::move(buffer), message.size());
    } else {
        engine_.send(connection, handler, std::array{head, rest}, message.size());
    }
    return UCS_OK;
}

void Process::end(Request& request, ucs_status_t status) {
    require(!request.status, "a request of stream {} ended twice", request.stream->id);
    request.status = status;
    --open_requests_;
    // The application may reuse its memory now, so a late read shows as corruption.
    std::ranges::fill(request.lent, std::byte{0xdd});
    // On the wide format, zero-copy memory may come back before its message has arrived.
    const bool is_ack_awaited = !request.method || (request.method == Method::zero_copy &&
                                                    !engine_.link_traits().has_gso());
    if (status == UCS_OK && is_ack_awaited) {
        ledger_.confirm(*request.stream, request.count);
    }
}

void Process::check(Stream& stream) {
    Request& request = make_request(stream, std::nullopt);
    request.count = 0;
    if (const ucs_status_t status = engine_.check(connection(stream), &request);
        status != UCS_INPROGRESS) {
        end(request, status);
    }
    plan_wake_up();
}

void Process::purge(Stream& stream) {
    Arbiter::purge(connection(stream).pending(), [&](Arbiter::Group&, Arbiter::Element& request) {
        end(static_cast<Request&>(request), UCS_ERR_CANCELED);
        return Arbiter::Result::remove_element;
    });
    stream.sizes.resize(stream.accepted);
}

void Process::cancel(Stream& stream) {
    purge(stream);
    stream.cancelled = stream.accepted;
    connection(stream).cancel(nullptr);
    take_completions(connection(stream).id());
    plan_wake_up();
}

void Process::close(Stream& stream) {
    purge(stream);
    const ConnectionId id = connection(stream).id();
    require(engine_.close(connection(stream)), "a connection was dropped");
    connections_.erase(stream.id);
    take_completions(id);
    plan_wake_up();
}

bool Process::leave(Duration limit) {
    engine_.shut_down();
    set_state(State::polling);
    return network_.run_until([&] { return engine_.shutdown_deadline() == Time{}; }, limit);
}

Duration Process::shut_down() {
    const Time start = network_.now();
    leave(Duration{});
    const auto is_over = [&] { return network_.now() >= engine_.shutdown_deadline(); };
    while (!network_.run_until(is_over, 10ms)) {
    }
    engine_.abandon_unacknowledged();
    return network_.now() - start;
}

std::vector<std::string> Process::take_warnings() {
    std::vector<std::string> texts;
    for (Warnings::Warning& warning : engine_.warnings().take()) {
        texts.push_back(std::move(warning.text));
    }
    return texts;
}

bool Process::is_at_rest() {
    return engine_.resources_in_use() == 0 && link_.buffers_on_loan() == 0 && open_requests_ == 0;
}

void Process::arrive(Packet&& packet) {
    link_.arrive(std::move(packet));
    wake_at(network_.now());
}

void Process::run() {
    if (link_.device_deadline() <= network_.now()) {
        link_.drain();
    }
    if (state_ != State::stopped) {
        const bool is_polling = state_ == State::polling;
        is_polling ? engine_.transmit_at_poll() : engine_.transmit();
        for (bool has_more = true; has_more;) {
            std::optional<Delivery> lone;
            const bool is_quiet = is_polling && engine_.is_quiet();
            has_more = (is_quiet ? engine_.receive_or_hand_over(lone)
                                 : engine_.receive(is_polling ? Caller::application
                                                              : Caller::background)) != 0;
            if (lone) {
                ledger_.deliver(port(), *lone);
                engine_.transmit_replies();
                continue;
            }
            if (!has_more && engine_.is_holding() && !engine_.has_events()) {
                break;
            }
            engine_.expire_timers(network_.now());
            is_polling ? dispatch() : take_messages(&DeliveryQueue::take_async);
            engine_.transmit_replies();
        }
    }
    plan_wake_up();
}

/// After every step of the engine.
void Process::plan_wake_up() {
    if (++steps_unchecked_ * network_.objects_checked_per_step >=
        engine_.connections().size() + engine_.resources_in_use()) {
        steps_unchecked_ = 0;
        engine_.check_invariants();
    }
    const bool has_work =
        engine_.is_holding() || (state_ == State::polling && engine_.has_events());
    const Time due = has_work ? network_.now() : engine_.next_deadline();
    wake_at(std::min(link_.device_deadline(), state_ == State::stopped ? never : due));
}

void Process::dispatch() {
    take_messages(&DeliveryQueue::take_all);
    has_returned_ = false;
    take_completions();
    while (std::optional<Engine::Failure> failure = engine_.take_failure()) {
        Stream& stream = *static_cast<Stream*>(failure->owner);
        require(!stream.failure, "stream {} failed twice", stream.id);
        stream.failure = std::move(failure->error);
    }
    while (PendingQueue::Request* const request = engine_.pending().begin()) {
        const bool finished = try_request(static_cast<Request&>(*request));
        if (!engine_.pending().end(*request, finished) && !finished) {
            return violate("a pending request was served without room");
        }
    }
}

void Process::take_messages(void (DeliveryQueue::*take)(std::vector<Delivery>&)) {
    (engine_.deliveries().*take)(deliveries_);
    engine_.resume_peers();
    for (const Delivery& delivery : deliveries_) {
        ledger_.deliver(port(), delivery);
    }
    deliveries_.clear();
}

void Process::take_completions(ConnectionId of) {
    while (const std::optional<Completion> completion = engine_.take_completion(of)) {
        end(*static_cast<Request*>(completion->cookie), completion->status);
    }
}

}  // namespace ucshim::simulation
