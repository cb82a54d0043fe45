// Put and get in virtual time, one promise each.

#include <catch2/catch.hpp>

#include "rma/host.hpp"

namespace ucshim::simulation {
namespace {

struct TwoHosts {
    TwoHosts() {
        REQUIRE(network.run_until([&] { return connection.admit() == UCS_OK; }, 1s));
    }

    /// UCS_INPROGRESS if it does not complete in time.
    ucs_status_t ends(const Outcome& outcome, Duration limit = 10s) {
        origin.run();
        network.run_until([&] { return outcome.status.has_value(); }, limit);
        return outcome.status.value_or(UCS_INPROGRESS);
    }
    ucs_status_t get(const rma::Target& from, Memory& to, Duration limit = 10s) {
        origin.transfers.get(connection, from, to, &outcomes.emplace_back());
        return ends(outcomes.back(), limit);
    }
    ucs_status_t put(const rma::Target& to, const Memory& from, Duration limit = 10s) {
        origin.transfers.put(connection, to, from, &outcomes.emplace_back());
        return ends(outcomes.back(), limit);
    }
    ucs_status_t flush() {
        const ucs_status_t status = origin.transfers.flush(connection, &outcomes.emplace_back());
        return status == UCS_INPROGRESS ? ends(outcomes.back()) : status;
    }

    static std::size_t each_size() { return GENERATE(1, 3000, 16 << 10, 1 << 20); }

    Network network{1};
    std::deque<Outcome> outcomes;
    RmaHost origin{network, 1};
    std::unique_ptr<RmaHost> target = std::make_unique<RmaHost>(network, 2);
    Connection& connection = origin.connect(*target);
};

TEST_CASE_METHOD(TwoHosts, "puts and gets arrive while the target computes, by either carrier") {
    const std::size_t size = each_size();
    const bool has_streams = GENERATE(true, false);
    target->link.refuses_streams = !has_streams;
    target->is_computing = true;
    Memory remote(size);
    Memory fetched(size);
    const Memory source = patterned(size, 1);
    const rma::Target there = target->expose(remote);
    CHECK(put(there, source) == UCS_OK);
    CHECK((remote == source));
    CHECK(get(there, fetched) == UCS_OK);
    CHECK((fetched == source));
    const std::size_t streamed = has_streams && size >= rma::Fetcher::least_for_stream ? size : 0;
    CHECK(origin.transfers.stream_bytes() == streamed);
    CHECK(target->transfers.stream_bytes() == streamed);
}

TEST_CASE_METHOD(TwoHosts, "a key that does not allow an operation fails that one, and no other") {
    const std::size_t size = each_size();
    const Memory original = patterned(size + 2, 1);
    Memory remote = original;
    const MutableBytes inner = MutableBytes(remote).subspan(1, size);
    const rma::Target good = target->expose(inner);
    const rma::Target stale = target->expose(inner);
    target->regions.remove(stale.key);
    const rma::Target without_rights = target->expose(inner, {});
    const Memory mine = patterned(size, 2);
    Memory local = mine;

    for (const rma::Target& bad :
         {stale, without_rights, rma::Target{rma::Key::none, good.address},
          rma::Target{good.key, good.address - 1}, rma::Target{good.key, good.address + 1},
          rma::Target{good.key, UINT64_MAX}}) {
        CHECK(get(bad, local) == UCS_ERR_INVALID_ADDR);
        CHECK(put(bad, local) == UCS_ERR_INVALID_ADDR);
        if (size <= origin.transfers.max_put_copy()) {
            origin.transfers.put_copy(connection, bad, local);
            CHECK(flush() == UCS_ERR_INVALID_ADDR);
            CHECK(flush() == UCS_OK);
        }
    }
    CHECK((local == mine));
    CHECK((remote == original));
    CHECK(get(good, local) == UCS_OK);
    CHECK(std::ranges::equal(local, inner));
    const auto warnings = origin.engine.warnings().take();
    REQUIRE(warnings.size() == 1);
    CHECK_THAT(warnings[0].text, Catch::Contains("remote key"));
}

TEST_CASE_METHOD(TwoHosts, "a stalled stream costs milliseconds, and is tried again later") {
    Memory remote = patterned(1 << 20, 1);
    Memory local(remote.size());
    const rma::Target there = target->expose(remote);
    network.stalls_streams = true;
    CHECK(get(there, local, 20ms) == UCS_OK);
    CHECK((local == remote));
    CHECK(origin.transfers.stream_bytes() == 0);

    network.stalls_streams = false;
    network.run_for(200ms);
    CHECK(get(there, local) == UCS_OK);
    CHECK(origin.transfers.stream_bytes() == remote.size());
}

TEST_CASE_METHOD(TwoHosts, "a fence orders a large put before a message") {
    const Memory source = patterned(1 << 20, 1);
    Memory remote(source.size());
    int messages = 0;
    target->on_message = [&] {
        ++messages;
        CHECK((remote == source));
    };
    origin.transfers.put(connection, target->expose(remote), source, nullptr);
    origin.transfers.fence(GENERATE(true, false) ? &connection : nullptr);
    origin.run();
    REQUIRE(network.run_until([&] { return connection.admit() == UCS_OK; }, 1s));
    origin.engine.send(connection, 0, std::span<const Bytes>(), 0);
    origin.run();
    network.run_for(1s);
    CHECK(messages == 1);
}

TEST_CASE_METHOD(TwoHosts, "a large get does not overtake a small put") {
    Memory remote(1 << 20);
    Memory local(remote.size());
    const rma::Target there = target->expose(remote);
    const Memory word = patterned(8, 1);
    origin.transfers.put_copy(connection, there, word);
    CHECK(get(there, local) == UCS_OK);
    CHECK(std::ranges::equal(Bytes(local).first(word.size()), word));
}

TEST_CASE_METHOD(TwoHosts, "a peer that ends in mid-transfer fails the operation within a second") {
    Memory remote(1 << 20);
    Memory local(remote.size());
    const rma::Target there = target->expose(remote);
    network.run_for(100ms);
    network.stalls_streams = true;
    GENERATE(true, false)
    ? origin.transfers.get(connection, there, local, &outcomes.emplace_back())
    : origin.transfers.put(connection, there, local, &outcomes.emplace_back());
    REQUIRE(ends(outcomes.back(), 500us) == UCS_INPROGRESS);
    target.reset();
    CHECK(ends(outcomes.back(), 1s) == UCS_ERR_ENDPOINT_TIMEOUT);
    CHECK(origin.failures.size() == 1);
}

TEST_CASE_METHOD(TwoHosts, "a flush succeeds though the target has left since it took the put") {
    Memory remote(8);
    const Memory word = patterned(8, 1);
    origin.transfers.put_copy(connection, target->expose(remote), word);
    origin.run();
    network.run_for(100ms);
    REQUIRE((remote == word));
    target->engine.shut_down();
    target->run();
    network.run_for(100ms);
    target.reset();
    CHECK(flush() == UCS_OK);
    network.run_for(60s);
    CHECK(origin.failures.empty());
}

TEST_CASE_METHOD(TwoHosts, "a put that outlasts its connection lands before the next message") {
    Memory remote(8);
    const Memory word = patterned(8, 1);
    std::vector<Memory> seen;
    target->on_message = [&] { seen.push_back(remote); };
    target->is_computing = true;
    origin.engine.send(connection, 0, std::span<const Bytes>(), 0);
    origin.transfers.put_copy(connection, target->expose(remote), word);
    origin.engine.send(connection, 0, std::span<const Bytes>(), 0);
    origin.engine.close(connection);
    origin.run();
    network.run_for(10s);
    target->is_computing = false;
    target->run();
    CHECK((seen == std::vector{Memory(8), word}));
}

TEST_CASE_METHOD(TwoHosts, "an operation that only waits for its peer is not active") {
    Memory remote(8);
    Memory local(8);
    target->is_computing = true;
    origin.engine.send(connection, 0, std::span<const Bytes>(), 0);  // It holds back the get.
    REQUIRE(get(target->expose(remote), local, 500us) == UCS_INPROGRESS);
    CHECK(origin.transfers.is_active(network.now()));
    network.run_for(50ms);
    CHECK(origin.transfers.is_busy());
    CHECK_FALSE(origin.transfers.is_active(network.now()));
}

TEST_CASE("more streams are kept only where each flow is capped") {
    using Rate = double (*)(double streams);
    const auto [total_rate, expected] = GENERATE(table<Rate, std::size_t>({
        {[](double streams) { return streams; }, 4},
        {[](double streams) { return std::min(streams, 2.0); }, 2},
        {[](double) { return 1.0; }, 1},
        {[](double streams) { return streams / (streams + 1); }, 1},  // Beside another's flow.
    }));
    rma::StreamCount count;
    int turns_as_expected = 0;
    for (Time now(1h); now < Time(1h + 100s); now += 10ms) {
        const double rate = total_rate(static_cast<double>(count.get()));
        count.note_turn(static_cast<std::size_t>(1e5 * rate), true, now);
        turns_as_expected += count.get() == expected ? 1 : 0;
    }
    CHECK(turns_as_expected > 9900);
}

TEST_CASE_METHOD(TwoHosts, "an idle stream is closed, and then nothing wakes") {
    Memory remote(1 << 20);
    Memory local(remote.size());
    REQUIRE(get(target->expose(remote), local) == UCS_OK);
    CHECK(origin.link.open_streams() + target->link.open_streams() == 2);
    network.run_for(20s);
    CHECK(origin.link.open_streams() + target->link.open_streams() == 0);
    const std::uint64_t wake_ups = network.wake_ups;
    network.run_for(100s);
    CHECK(network.wake_ups == wake_ups);
}

}  // namespace
}  // namespace ucshim::simulation
