// Random puts and gets, each on memory of its own, while streams stall and break, paths die, and
// users cancel and deregister. Memory that has been given back is poisoned: a late write then shows
// there, and a late read shows at the other end.

#include <catch2/catch.hpp>

#include "rma/host.hpp"

namespace ucshim::simulation {
namespace {

constexpr std::byte untouched{254};
constexpr std::byte poison{255};

bool is_all(const Memory& memory, std::byte value) {
    return std::ranges::all_of(memory, [&](std::byte each) { return each == value; });
}

struct Transfer {
    bool is_put;
    RmaHost& target;
    Memory data;
    Memory source = data;
    Memory destination = Memory(data.size(), untouched);
    rma::Key key{};
    bool is_deregistered = false;
    Outcome outcome;

    Memory& local() { return is_put ? source : destination; }
    Memory& remote() { return is_put ? destination : source; }

    void check_destination(bool must_be_whole) const {
        if (must_be_whole) {
            return require(destination == data, "a transfer completed without its data");
        }
        require(std::ranges::equal(
                    destination, data,
                    [](std::byte got, std::byte sent) { return got == sent || got == untouched; }),
                "memory was read after it had been given back");
    }
    void on_completed() {
        if (!is_put || !is_deregistered) {
            check_destination(outcome.status == UCS_OK);
        }
        std::ranges::fill(local(), poison);
    }
    void deregister() {
        if (!std::exchange(is_deregistered, true)) {
            if (is_put) {
                check_destination(false);
            }
            target.regions.remove(key);
            std::ranges::fill(remote(), poison);
        }
    }
};

class RmaSchedule {
public:
    explicit RmaSchedule(std::uint64_t seed) : network_(seed) {}

    /// Returns how many transfers succeeded.
    unsigned play() {
        for (unsigned steps = 10 + dice_.below(40); steps != 0; --steps) {
            const unsigned side = dice_.below(2);
            act(hosts_[side], hosts_[1 - side], *connections_[side]);
            hosts_[side].run();
            network_.run_for(dice_.up_to(dice_.pick<Duration>({0us, 20us, 300us, 10ms})));
        }
        network_.conditions = {};
        for (RmaHost& host : hosts_) {
            host.is_computing = false;
            host.run();
        }
        network_.run_for(25s);
        return check();
    }

private:
    void act(RmaHost& host, RmaHost& peer, Connection& connection) {
        const unsigned roll = dice_.below(100);
        if (roll < 55) {
            start(host, peer, connection);
        } else if (roll < 63 && !transfers_.empty()) {
            transfers_[dice_.below(transfers_.size())].deregister();
        } else if (roll < 67) {
            has_cancelled_ = true;
            host.transfers.cancel(connection);
            host.is_computing = false;
        } else if (roll < 72) {
            host.transfers.fence(&connection);
        } else if (roll < 78) {
            if (host.transfers.flush(connection, &flushes_.emplace_back()) != UCS_INPROGRESS) {
                flushes_.pop_back();
            }
        } else {
            disturb(host);
        }
    }

    void start(RmaHost& host, RmaHost& peer, Connection& connection) {
        if (connection.admit() != UCS_OK) {
            return;
        }
        const std::size_t size =
            1 + dice_.below(dice_.pick({16U, 3000U, 40'000U, 40'000U, 400'000U}));
        Transfer& transfer = transfers_.emplace_back(
            Transfer{dice_.chance(0.5), peer, patterned(size, dice_.roll())});
        const rma::Target there = peer.expose(transfer.remote());
        transfer.key = there.key;
        transfer.outcome.then = [&transfer] { transfer.on_completed(); };
        transfer.is_put
            ? host.transfers.put(connection, there, transfer.source, &transfer.outcome)
            : host.transfers.get(connection, there, transfer.destination, &transfer.outcome);
    }

    void disturb(RmaHost& host) {
        switch (dice_.below(6)) {
        case 0:
            return host.link.cut_streams();
        case 1:
            network_.stalls_streams = !network_.stalls_streams;
            return;
        case 2:
            host.link.refuses_streams = !host.link.refuses_streams;
            return;
        case 3:
            host.is_computing = !host.is_computing;
            return;
        case 4:
            host.obstacles[0] = {dice_.chance(0.5), dice_.chance(0.5)};
            return;
        default:
            network_.conditions = {.loss = dice_.pick({0.0, 0.01, 0.2}),
                                   .duplication = dice_.pick({0.0, 0.1}),
                                   .jitter = dice_.pick<Duration>({0us, 100us})};
        }
    }

    unsigned check() {
        unsigned succeeded = 0;
        for (Transfer& transfer : transfers_) {
            const ucs_status_t status = transfer.outcome.status.value_or(UCS_INPROGRESS);
            require(status == UCS_OK || (status == UCS_ERR_CANCELED && has_cancelled_) ||
                        (status == UCS_ERR_INVALID_ADDR && transfer.is_deregistered),
                    "a transfer ended with status {}", int{status});
            require(is_all(transfer.local(), poison) &&
                        (!transfer.is_deregistered || is_all(transfer.remote(), poison)),
                    "memory was written after it had been given back");
            transfer.deregister();
            succeeded += status == UCS_OK ? 1 : 0;
        }
        for (const Outcome& flush : flushes_) {
            require(flush.status.has_value(), "a flush never ended");
        }
        for (const RmaHost& host : hosts_) {
            require(host.failures.empty() && !host.transfers.is_busy() &&
                        host.link.open_streams() == 0 && host.engine.resources_in_use() == 0,
                    "port {} has not come to rest: {} failures, {} streams, {} objects",
                    host.port(), host.failures.size(), host.link.open_streams(),
                    host.engine.resources_in_use());
        }
        raise_violation();
        return succeeded;
    }

    Network network_;
    Dice& dice_ = network_.dice;
    std::deque<Transfer> transfers_;
    std::deque<Outcome> flushes_;
    std::array<RmaHost, 2> hosts_{{{network_, 1}, {network_, 2}}};
    std::array<Connection*, 2> connections_{&hosts_[0].connect(hosts_[1]),
                                            &hosts_[1].connect(hosts_[0])};
    bool has_cancelled_ = false;
};

void play_schedules(unsigned count) {
    unsigned succeeded = 0;
    for (unsigned seed = 1; seed <= count; ++seed) {
        CAPTURE(seed);
        REQUIRE_NOTHROW(succeeded += RmaSchedule(seed).play());
    }
    CHECK(succeeded > 5 * count);
}

TEST_CASE("random puts and gets") {
    play_schedules(300);
}

TEST_CASE("many random puts and gets", "[.long]") {
    play_schedules(20'000);
}

}  // namespace
}  // namespace ucshim::simulation
