#include <catch2/catch.hpp>
#include <cstdlib>
#include <fstream>
#include <map>

#include "base/error.hpp"
#include "base/parse.hpp"
#include "base/setting_table.hpp"

namespace ucshim {
namespace {

using namespace std::chrono_literals;
using Catch::Contains;
using Variables = std::map<std::string, std::string>;

Settings read(Variables variables, std::string_view prefix = {},
              Transports transports = Transports::both) {
    static Variables current;
    current = std::move(variables);
    return Configuration::from_environment(
               prefix, [](const auto& name) { return current[name]; }, transports)
        .settings();
}

TEST_CASE("values mean the same however they are typed") {
    for (const char* text : {"4m", " 4 MB ", "4MiB", "4096k", "4194304", "0.00390625G"}) {
        CHECK(parse::size(text) == 4U << 20);
    }
    for (const char* text : {"1.5", "1.5s", " 1500 MS", "1500000us", "1.5e9ns", "0.025m"}) {
        CHECK(parse::duration(text) == 1500ms);
    }
    for (const char* text : {"y", "YES", " On ", "1", "true"}) {
        CHECK(parse::boolean(text) == true);
    }
    CHECK(parse::boolean("Off") == false);
    CHECK(parse::count(" 0X8001 ") == 0x8001U);
    CHECK(parse::count("010") == 10U);
    CHECK(parse::duration("INF") > 24h * 365);
    CHECK(parse::duration("1e300h") == parse::duration("inf"));
}

TEST_CASE("malformed values are never half read") {
    const std::string text = GENERATE("", "-1", "nan", "1 2", "4x", "0x", "1,5", "k");
    CAPTURE(text);
    CHECK_FALSE(parse::size(text));
    CHECK_FALSE(parse::duration(text));
    CHECK_FALSE(parse::count(text));
    CHECK_FALSE(parse::real(text));
    CHECK_FALSE(parse::boolean(text));
}

TEST_CASE("the defaults are stock's, with udp left to decide") {
    const Settings settings = Settings::defaults();
    CHECK(settings.ud.timeout == 30s);
    CHECK(settings.ud.linger_timeout == 5min);
    CHECK(settings.verbs.seg_size == 8192);
    CHECK(settings.udp.socket_buffer == 4U << 20);
    CHECK(settings.replace_ud_verbs);
    CHECK_FALSE(settings.offer_udp.has_value());
}

TEST_CASE("the most specific prefix wins") {
    Variables variables;
    unsigned level = 0;
    for (const char* name :
         {"UCX_IB_SL", "UCX_UD_SL", "UCX_UD_VERBS_SL", "MPI_UCX_IB_SL", "MPI_UCX_UD_VERBS_SL"}) {
        variables[name] = std::to_string(++level);
        CHECK(read(variables, "MPI").verbs.service_level == level);
    }
    CHECK(read(variables).verbs.service_level == 3U);
}

TEST_CASE("a prefix applies only where stock applies it") {
    CHECK(read({{"UCX_IB_TIMEOUT", "1s"}}).ud.timeout == 30s);
    CHECK_FALSE(read({{"UCX_UD_GID_INDEX", "3"}}).verbs.gid_index);
    CHECK(read({{"UCX_IB_GID_INDEX", "3"}}).verbs.gid_index == 3U);
}

TEST_CASE("a blank variable is unset, and auto undoes a weaker one") {
    CHECK(read({{"UCX_IB_SL", "2"}, {"UCX_UD_SL", " "}}).verbs.service_level == 2U);
    CHECK_FALSE(read({{"UCX_IB_SL", "2"}, {"UCX_UD_SL", "AUTO"}}).verbs.service_level);
}

TEST_CASE("port ranges") {
    const auto ports = [](const char* text) {
        const PortRange range = read({{"UCSHIM_UDP_PORT_RANGE", text}}).udp.port_range;
        return std::pair<int, int>(range.first, range.last);
    };
    CHECK(ports("50000 - 50100") == std::pair(50000, 50100));
    CHECK(ports("65535") == std::pair(65535, 65535));
    for (const char* bad : {"2-1", "0-9", "1-65536", "1-", "-1", "1-2-3"}) {
        CHECK_THROWS_WITH(ports(bad), Contains("a range such as"));
    }
}

TEST_CASE("a bad value is named, with what is accepted") {
    CHECK_THROWS_WITH(read({{"UCX_UD_VERBS_MAX_WINDOW", "1026"}}),
                      "UCX_UD_VERBS_MAX_WINDOW=\"1026\" is not valid; "
                      "expected a whole number from 2 to 1025");
    CHECK_THROWS_WITH(read({{"UCX_UD_TIMER_TICK", "0"}}), Contains("above zero"));
    CHECK_THROWS_WITH(read({{"UCX_UD_TIMER_BACKOFF", "0.5"}}), Contains("from 1 up"));
    CHECK_THROWS_WITH(read({{"UCX_IB_ROCE_SUBNETS", "16"}}), Contains("such as 10.1.0.0/16"));
    CHECK_THROWS_WITH(read({{"UCSHIM_STATS", "{}\nx"}}), Contains(R"("{}\nx")"));
}

TEST_CASE("a bad value stops only the transports that it concerns") {
    using enum Transports;
    const auto [name, stopped] = GENERATE(table<std::string, std::vector<Transports>>({
        {"UCSHIM_UDP_PORT_RANGE", {none, udp, ud_verbs}},
        {"UCX_UD_TIMEOUT", {udp, ud_verbs}},
        {"UCX_TCP_AF_PRIO", {udp}},
        {"UCX_IB_SL", {ud_verbs}},
        {"UCX_UD_RX_QUEUE_LEN_INIT", {ud_verbs}},
    }));
    CAPTURE(name);
    for (const Transports transports : {none, udp, ud_verbs}) {
        const bool fails = !attempt([&, name = name] { read({{name, "bad"}}, {}, transports); });
        CHECK(fails == (std::ranges::count(stopped, transports) == 1));
    }
}

TEST_CASE("every default is an accepted value") {
    for (const Setting& setting : all_settings()) {
        CHECK_NOTHROW(Configuration().set(setting, setting.default_value));
    }
}

TEST_CASE("stock's nested names, its patterns and its inert settings are known") {
    CHECK(Configuration::find("UD_IB_TX_QUEUE_LEN") == Configuration::find("TX_QUEUE_LEN"));
    CHECK(Configuration::find_all("*X_QUEUE_LEN").size() == 2);
    const Setting* failure = Configuration::find("FAILURE");
    REQUIRE(failure != nullptr);
    Configuration configuration;
    CHECK(configuration.get(*failure) == "diag");
    configuration.set(*failure, "error");
    CHECK(configuration.get(*failure) == "error");
}

TEST_CASE("settings are changed and read back by any of their names") {
    Configuration configuration;
    const Setting* timeout = Configuration::find("TIMEOUT");
    REQUIRE(timeout != nullptr);
    for (const char* name : {"ud_timeout", "UD_VERBS_TIMEOUT", "UCX_UD_TIMEOUT"}) {
        CHECK(Configuration::find(name) == timeout);
    }
    CHECK(Configuration::find("RC_TIMEOUT") == nullptr);

    configuration.set(*timeout, "2m");
    CHECK_THROWS(configuration.set(*timeout, "soon"));
    CHECK(configuration.get(*timeout) == "2m");
    CHECK(configuration.settings().ud.timeout == 2min);
}

TEST_CASE("a mistyped name is reported, with the right ones") {
    const char* name = GENERATE("UCSHIM_STAT", "ucshim_stats");
    const std::size_t before = unknown_variables().size();
    setenv(name, "y", 1);
    const std::vector<std::string> complaints = unknown_variables();
    unsetenv(name);
    REQUIRE(complaints.size() == before + 1);
    CHECK_THAT(complaints.back(), Catch::StartsWith(name) && Contains("UCSHIM_STATS"));
}

TEST_CASE("the manual has every setting with its default") {
    std::string manual;
    std::getline(std::ifstream(SETTINGS_MANUAL), manual, '\0');
    for (const Setting& setting : all_settings()) {
        const std::string row = "| `" + setting.variables().back() + "` | `" +
                                std::string(setting.default_value) + "` |";
        CAPTURE(row);
        CHECK(manual.find(row) != std::string::npos);
    }
}

}  // namespace
}  // namespace ucshim
