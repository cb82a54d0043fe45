#include "transport/status_publisher.hpp"

#include <catch2/catch.hpp>
#include <filesystem>
#include <fstream>

#include "transport/modules.hpp"

namespace ucshim::transport {
namespace {

using namespace std::chrono_literals;

/// An engine on loopback whose publisher is told the time by the test.
struct Publishing : protocol::TimeSource {
    Time now() noexcept override { return time; }

    void connect(std::size_t count, std::uint32_t port) {
        protocol::Address address = wire->address();
        address.queue = port;
        for (; count != 0; --count) {
            protocol::Connection& connection = engine.connections().create(0);
            engine.connections().pair(connection, address, connection.credentials());
        }
    }

    Time update_after(Duration pause) { return publisher.update(time += pause); }

    static StatusRecord published() {
        StatusFile records{};
        for (const auto& link : std::filesystem::directory_iterator("/proc/self/fd")) {
            if (read_symlink(link).native().find(StatusRecord::file_name) != std::string::npos) {
                std::ifstream(link.path()).read(reinterpret_cast<char*>(&records), sizeof records);
            }
        }
        const StatusRecord newest = std::ranges::max(records, {}, &StatusRecord::written_at);
        REQUIRE(newest.checksum == newest.compute_checksum());
        return newest;
    }

    Time time = Clock::now() + 1h;
    const Settings settings = Settings::defaults();
    const std::unique_ptr<wire::Domain> domain = value_or_fail(
        udp_module.provider_beside(environment_variable("LIBRARY_FOLDER")).open_domain("udp"));
    const std::unique_ptr<wire::Wire> wire = value_or_fail(domain->open_wire("lo", settings, {}));
    protocol::Engine engine{*wire, *this, {.ud = settings.ud}};
    StatusPublisher publisher{engine, *wire, "udp", "lo"};
};

TEST_CASE_METHOD(Publishing, "an idle interface writes nothing, and asks for no wake-up") {
    connect(1, 1000);
    CHECK(update_after(1s) == never);
    const Time written_at = published().written_at;
    CHECK(update_after(1h) == never);
    CHECK(published().written_at == written_at);
}

TEST_CASE_METHOD(Publishing, "a change that comes too soon is published at the time asked for") {
    connect(1, 1000);
    update_after(1s);
    connect(1, 1001);
    const Time due = update_after(1ms);
    CHECK(published().connections == 1);
    REQUIRE(due <= time + SchedulingPolicy::park_after);
    CHECK(update_after(due - time) == never);
    CHECK(published().connections == 2);
    CHECK(published().peer_count == 2);
}

TEST_CASE_METHOD(Publishing, "with 100,000 connections, totals stay fresh and scans are rare") {
    connect(100'000, 1000);
    update_after(1s);
    CHECK(published().peer_count == 1);
    connect(1, 1001);
    const Time due = update_after(1s);
    CHECK(published().connections == 100'001);
    CHECK(published().peer_count == 1);
    CHECK(update_after(due - time) == never);
    CHECK(published().peer_count == 2);
}

TEST_CASE_METHOD(Publishing, "a failed peer comes first among more than there is room for") {
    for (std::uint32_t port = 1000; port < 1100; ++port) {
        connect(2, port);
    }
    engine.connections().for_each([](protocol::Connection& connection) {
        if (connection.peer()->describe() == "UDP 127.0.0.1:1050") {
            connection.fail("was made to fail");
        }
    });
    update_after(1s);
    const StatusRecord record = published();
    CHECK(record.peer_count == record.peers.size());
    CHECK(std::string(record.peers[0].description.data()) == "UDP 127.0.0.1:1050");
    CHECK(record.peers[0].has_failed == 1);
    CHECK(record.peers[1].has_failed == 0);
}

}  // namespace
}  // namespace ucshim::transport
