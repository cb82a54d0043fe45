// When memory runs out, a call may fail. But what was accepted arrives, and what was refused does
// not.

#include <cstdlib>

#include "protocol/story.hpp"

namespace {

/// While this is set, it decides which allocations fail.
ucshim::simulation::Dice* fate = nullptr;
double refused_share = 0;
std::size_t refusals = 0;

void* allocate(std::size_t size, std::size_t alignment) noexcept {
    if (fate != nullptr && fate->chance(refused_share)) {
        ++refusals;
        return nullptr;
    }
    return std::aligned_alloc(alignment, (size / alignment + 1) * alignment);
}

}  // namespace

void* operator new(std::size_t size, std::align_val_t alignment) {
    return allocate(size, static_cast<std::size_t>(alignment)) ?: throw std::bad_alloc();
}
void* operator new(std::size_t size) {
    return allocate(size, alignof(std::max_align_t)) ?: throw std::bad_alloc();
}
void operator delete(void* memory) noexcept {
    std::free(memory);
}
void operator delete(void* memory, std::size_t) noexcept {
    std::free(memory);
}
void operator delete(void* memory, std::align_val_t) noexcept {
    std::free(memory);
}

namespace ucshim::simulation {
namespace {

template <class Call>
auto with_fate(Dice* dice, Call call) {
    const std::unique_ptr<Dice*, void (*)(Dice**)> restore(&dice, [](Dice** old) { fate = *old; });
    std::swap(fate, dice);
    return call();
}

/// The simulator's own allocations never fail.
class Spared final : public Link {
public:
    explicit Spared(Link& link) : link_(link) {}

    const LinkTraits& traits() const noexcept override { return link_.traits(); }
    const Address& address() const noexcept override { return link_.address(); }
    std::size_t receive_capacity() const noexcept override { return link_.receive_capacity(); }
    Result<std::unique_ptr<Registration>> register_memory(MutableBytes bytes) noexcept override {
        return with_fate(nullptr, [&] { return link_.register_memory(bytes); });
    }
    Result<PeerKey> identify(const Address& address, unsigned path) const noexcept override {
        return link_.identify(address, path);
    }
    Result<std::unique_ptr<Path>> resolve(const Address& address, unsigned path) noexcept override {
        return with_fate(nullptr, [&] { return link_.resolve(address, path); });
    }
    std::size_t send(std::span<const Datagram> datagrams) noexcept override {
        return with_fate(nullptr, [&] { return link_.send(datagrams); });
    }
    std::size_t receive(std::span<Arrival> arrivals) noexcept override {
        return with_fate(nullptr, [&] { return link_.receive(arrivals); });
    }
    void drain() noexcept override {
        with_fate(nullptr, [&] { link_.drain(); });
    }

private:
    Link& link_;
};

/// Sends one stream to its peer, and tries each failed call again.
class Starved final : public Station {
public:
    Starved(Network& network, Ledger& ledger, Port port, Port peer, const Hardware& hardware)
        : Station(network, port),
          stream(ledger.open(port, peer)),
          ledger_(ledger),
          link_(network, port, hardware),
          engine_(spared_, network, make_config(hardware.format, network.dice)) {
        for (int count = 0; count < 200; ++count) {
            const auto most = network.dice.pick({16U, 1000U, engine_.max_message() - 8});
            stream.sizes.push_back(Ledger::least_size + network.dice.below(most));
        }
        for (std::uint8_t handler = 0; handler < handler_count; handler += 2) {
            engine_.deliveries().set_async(handler, true);
        }
    }

    void start(const Starved& peer) {
        while (!succeeds([&] {
            endpoint_ = &engine_.connect(address_of(peer.port()), peer.engine_.token(), 0);
        })) {
        }
        wake_at(network_.now());
    }

    bool is_done() const { return stream.is_complete() && uncompleted_ == 0; }

    Stream& stream;

private:
    template <class Call>
    bool succeeds(Call call) {
        try {
            with_fate(&network_.dice, call);
            return true;
        } catch (const std::bad_alloc&) {
            return false;
        }
    }

    void arrive(Packet&& packet) override {
        link_.arrive(std::move(packet));
        wake_at(network_.now());
    }

    void run() override {
        const auto application = network_.dice.pick({Caller::application, Caller::background});
        succeeds([&] { engine_.receive(application); });
        succeeds([&] { engine_.expire_timers(network_.now()); });
        take_events();
        for (std::uint32_t burst = network_.dice.below(20); burst > 0 && may_send(); --burst) {
            send_next();
        }
        succeeds([&] { engine_.transmit(); });
        wake_at(network_.now() + 20us);
    }

    bool may_send() const {
        return stream.accepted < stream.sizes.size() && endpoint_->admit() == UCS_OK;
    }

    void send_next() {
        const std::uint8_t handler = Ledger::handler(stream, stream.accepted);
        const Bytes message = lent_.emplace_back(Ledger::message(stream, stream.accepted));
        const Slice slice{message.data(), static_cast<std::uint32_t>(message.size()),
                          SimulatedLink::key};
        const bool borrows = network_.dice.chance(0.3);
        if (succeeds([&] {
                borrows ? engine_.send_zero_copy(*endpoint_, handler, {}, {&slice, 1}, this)
                        : engine_.send(*endpoint_, handler, {&message, 1}, message.size());
            })) {
            ++stream.accepted;
            uncompleted_ += borrows ? 1 : 0;
        }
    }

    void take_events() {
        std::vector<Delivery> deliveries;
        if (!succeeds([&] { engine_.deliveries().take_all(deliveries); })) {
            return;
        }
        for (Delivery& delivery : deliveries) {
            ledger_.deliver(port(), delivery);
        }
        while (const std::optional<Completion> completion = engine_.take_completion()) {
            require(completion->status == UCS_OK && uncompleted_-- > 0, "a wrong completion");
        }
    }

    Ledger& ledger_;
    std::deque<std::vector<std::byte>> lent_;
    SimulatedLink link_;
    Spared spared_{link_};
    Engine engine_;
    Connection* endpoint_ = nullptr;
    int uncompleted_ = 0;
};

TEST_CASE("no message is lost or repeated when allocations fail") {
    const Format format = GENERATE(Format::wide, Format::stock);
    const int seed = GENERATE(range(0, 100));
    CAPTURE(format, seed);
    Network network(seed);
    network.conditions = {.loss = 0.05, .jitter = 20us};
    network.conditions.black_hole = format == Format::wide && seed % 4 == 0 ? 1280 : SIZE_MAX;
    Ledger ledger(network);
    const Hardware hardware{format, format == Format::wide ? 1472U : 4096U};
    Starved a(network, ledger, 1, 2, hardware);
    Starved b(network, ledger, 2, 1, hardware);
    refused_share = 0.2;
    refusals = 0;
    a.start(b);
    b.start(a);
    CHECK(network.run_until([&] { return a.is_done() && b.is_done(); }, 10s));
    CHECK(refusals > 0);
}

/// Makes a call in which every allocation fails, and at least one is tried.
void without_memory(Story& story, const std::function<void()>& call) {
    refused_share = 1;
    refusals = 0;
    with_fate(&story.network.dice, call);
    REQUIRE(refusals > 0);
}

TEST_CASE("senders that were held back go on, though there was no memory to tell them") {
    Story story(Format::wide);
    Process& receiver = story.start(1);
    std::vector<std::pair<Process*, Stream*>> senders;
    for (Port port = 2; port < 60; ++port) {
        Process& sender = story.start(port);
        senders.emplace_back(&sender, &story.connect(sender, receiver));
    }
    receiver.set_state(State::computing);
    // One after another, so that the receiver never needs many flights at once.
    for (const auto& [sender, stream] : senders) {
        sender->send_many(*stream, stream == senders.front().second ? 3000 : 50, 4000);
        story.network.run_for(50ms);
    }

    std::vector<Delivery> backlog;
    receiver.engine().deliveries().take_all(backlog);
    without_memory(story, [&] { receiver.engine().resume_peers(); });
    for (const Delivery& delivery : backlog) {
        story.ledger.deliver(receiver.port(), delivery);
    }
    backlog.clear();
    receiver.set_state(State::polling);
    for (const auto& [sender, stream] : senders) {
        CHECK(story.completes(*stream));
    }
}

TEST_CASE("a close gives the user's memory back, though there is none for copies") {
    Duet story(each_format());
    Stream& stream = story.connect(story.a, story.b);
    story.hold_data(SIZE_MAX);
    const Process::Request& borrowed = story.a.send(stream, 4000, Method::zero_copy);
    story.a.flush(stream);  // Or else the memory might come back at once.
    story.network.run_for(1ms);
    story.a.send(stream, 8);  // It leaves the way open for the next.
    story.a.link().drain();   // The simulated device needs memory to send.

    Engine& engine = story.a.engine();
    Connection& connection = story.a.connection(stream);
    const ConnectionId id = connection.id();
    bool goes_on = true;
    without_memory(story, [&] { goes_on = engine.close(connection); });
    CHECK_FALSE(goes_on);
    const std::optional<Completion> completion = engine.take_completion(id);
    REQUIRE(completion);
    CHECK(completion->cookie == &borrowed);
    CHECK(completion->status == UCS_ERR_CANCELED);
    CHECK(engine.take_completion(id).value().status == UCS_ERR_CANCELED);
    CHECK(engine.resources_in_use() == 0);
    Connection& successor = engine.connections().create(0);
    REQUIRE(&successor == &connection);
    CHECK(successor.admit() == UCS_ERR_NO_RESOURCE);
}

}  // namespace
}  // namespace ucshim::simulation
