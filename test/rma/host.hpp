#pragma once

#include "protocol/simulated_link.hpp"
#include "rma/transfers.hpp"

namespace ucshim::simulation {

/// The cookie of an operation.
struct Outcome {
    /// Empty until it has completed.
    std::optional<ucs_status_t> status;
    std::function<void()> then = [] {};
};

/// The shipping engine and transfers, driven as lib/transport drives them.
class RmaHost final : public Station {
public:
    RmaHost(Network& network, Port port)
        : Station(network, port),
          link(network, port, {.subnets = 2}),
          regions([&network] {
              return std::uint64_t{network.dice.roll()} << 32 | network.dice.roll();
          }),
          engine(link, network,
                 {.ud = {30s, 5min, 10ms, 2.0, 250ms, 1025},
                  .seed = network.dice.roll(),
                  .token = Token{network.dice.roll() | 1ULL << 40},
                  .headroom = SimulatedLink::headroom}) {}

    Token token() const override { return engine.token(); }
    SimulatedLink* simulated_link() override { return &link; }

    Connection& connect(const RmaHost& peer) {
        wake_at(network_.now());
        return engine.connect(address_of(peer.port()), peer.token(), 0);
    }
    rma::Target expose(MutableBytes memory, rma::Rights rights = {true, true}) {
        return {regions.add(memory, rights), reinterpret_cast<std::uintptr_t>(memory.data())};
    }

    /// Only the background thread runs, so no completion is called.
    bool is_computing = false;
    /// Called for each of the user's messages.
    std::function<void()> on_message = [] {};
    std::vector<Error> failures;

    SimulatedLink link;
    rma::RegionTable regions;
    Engine engine;
    rma::Transfers transfers{engine, link, regions};

    /// Also after each call of the user's.
    void run() override {
        do {
            deliver();
            engine.expire_timers(network_.now());
            transfers.progress(network_.now());
            engine.transmit();
        } while (engine.receive(is_computing ? Caller::background : Caller::application) != 0 ||
                 link.has_stream_events());
        if (!is_computing) {
            complete();
        }
        engine.check_invariants();
        transfers.check_invariants();
        wake_at(std::min(engine.next_deadline(), transfers.next_deadline()));
    }

private:
    void arrive(Packet&& packet) override {
        link.arrive(std::move(packet));
        wake_at(network_.now());
    }

    void deliver() {
        std::vector<Delivery> deliveries;
        is_computing ? engine.deliveries().take_async(deliveries)
                     : engine.deliveries().take_all(deliveries);
        engine.resume_peers();
        for (const Delivery& delivery : deliveries) {
            MutableBytes rest = delivery.payload.bytes;
            do {
                const Record record = delivery.is_bundle
                                          ? take_record(rest)
                                          : Record{delivery.handler, std::exchange(rest, {})};
                record.handler == rma_handler ? transfers.on_message(record.bytes) : on_message();
            } while (!rest.empty());
        }
    }

    void complete() {
        transfers.end_failed();
        while (const std::optional<Completion> completion = engine.take_completion()) {
            auto& outcome = *static_cast<Outcome*>(completion->cookie);
            require(!outcome.status, "an operation completed twice");
            outcome.status = completion->status;
            outcome.then();
        }
        while (std::optional<Engine::Failure> failure = engine.take_failure()) {
            failures.push_back(std::move(failure->error));
        }
    }
};

using Memory = std::vector<std::byte>;

/// No two places are alike within 251 bytes, and none has a value from 251 up.
inline Memory patterned(std::size_t size, unsigned seed) {
    Memory memory(size);
    for (std::size_t index = 0; index < size; ++index) {
        memory[index] = std::byte((index + index / 4096 + seed) % 251);
    }
    return memory;
}

}  // namespace ucshim::simulation
