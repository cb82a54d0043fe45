#include "options.hpp"

#include <arpa/inet.h>
#include <unistd.h>

#include <bit>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <string_view>

namespace test_device {
namespace {

[[noreturn]] void reject(const std::string& text, const char* expected) {
    std::fprintf(stderr, "test device: '%s' is not %s\n", text.c_str(), expected);
    std::_Exit(EXIT_FAILURE);
}

std::vector<std::string> split(std::string_view list) {
    std::vector<std::string> items;
    for (std::size_t start = 0; start <= list.size(); start += items.back().size() + 1) {
        items.emplace_back(list.substr(start, list.find(',', start) - start));
    }
    return items;
}

void parse(const std::string& text, std::string& value) {
    value = text;
}

void parse(const std::string& text, bool& value) {
    if (text != "y" && text != "n") {
        reject(text, "y or n");
    }
    value = text == "y";
}

void parse(const std::string& text, double& value) {
    char* end = nullptr;
    value = std::strtod(text.c_str(), &end);
    if (text.empty() || *end != '\0' || !(value >= 0)) {
        reject(text, "a number of 0 or more");
    }
}

void parse(const std::string& text, unsigned& value) {
    double number = 0;
    parse(text, number);
    value = static_cast<unsigned>(number);
}

void parse(const std::string& text, std::vector<std::uint16_t>& values) {
    values.clear();
    for (const std::string& item : split(text)) {
        unsigned value = 0;
        parse(item, value);
        values.push_back(static_cast<std::uint16_t>(value));
    }
}

Gid parse_entry(const std::string& text) {
    if (text.empty()) {
        return {};
    }
    if (!text.starts_with("v1/") && !text.starts_with("v2/")) {
        reject(text, "v1/ADDRESS or v2/ADDRESS");
    }
    const std::size_t percent = text.find('%');
    Gid gid{parse_gid(text.substr(0, percent).substr(3)), text[1] == '2'};
    if (percent != std::string::npos) {
        gid.interface = text.substr(percent + 1);
    }
    return gid;
}

}  // namespace

Options Options::from_environment() {
    constexpr std::string_view prefix = "TEST_DEVICE_";
    std::map<std::string, std::string> given;
    for (char** entry = environ; *entry != nullptr; ++entry) {
        if (std::string_view text = *entry; text.starts_with(prefix)) {
            text.remove_prefix(prefix.size());
            given.emplace(text.substr(0, text.find('=')), text.substr(text.find('=') + 1));
        }
    }
    const auto read = [&](const char* name, auto& value) {
        if (const auto found = given.extract(name)) {
            parse(found.mapped(), value);
        }
    };

    Options options;
    read("COUNT", options.count);
    read("ROCE", options.roce);
    read("MTU", options.mtu);
    read("LMC", options.lmc);
    read("GIDS", options.gids);
    read("PKEYS", options.pkeys);
    read("MAX_INLINE", options.max_inline);
    read("MAX_SGE", options.max_sge);
    read("MAX_WR", options.max_wr);
    read("MEMLOCK", options.memlock);
    read("CPU", options.cpu);
    read("LOSS", options.loss);
    read("REORDER", options.reorder);
    read("SEED", options.seed);
    read("LATE_READ", options.late_read);
    read("PAUSE_MS", options.pause_ms);
    read("JUNK_GRH", options.junk_grh);
    read("ONE_INLINE_ENTRY", options.one_inline_entry);
    read("SILENT_SENDS", options.silent_sends);
    read("PORT_DOWN", options.port_down);
    read("HIDDEN", options.hidden);
    read("NO_ROUTE", options.no_route);
    read("MAC", options.mac);
    read("FAIL_SEND", options.fail_send);
    read("FAIL_RECV", options.fail_recv);
    read("QPN", options.qpn);
    read("REPORT", options.report);
    if (!given.empty()) {
        reject(given.begin()->first, "an option");
    }
    if (!std::has_single_bit(options.mtu) || options.mtu < 256 || options.mtu > 4096) {
        reject(std::to_string(options.mtu), "an MTU: 256, 512, 1024, 2048 or 4096");
    }
    return options;
}

std::vector<Gid> Options::gid_table(unsigned device) const {
    const std::string link_local = "fe80::7e57:" + std::to_string(device + 1);
    const std::string ipv4 = "127.0.0." + std::to_string(device + 1);
    const std::string standard =
        "v1/" + link_local + (roce ? ",v2/" + link_local + ",v1/" + ipv4 + ",v2/" + ipv4 : "");
    std::vector<Gid> table;
    for (const std::string& entry : split(gids.empty() ? standard : gids)) {
        table.push_back(parse_entry(entry));
    }
    // A port's table keeps its length as addresses come and go.
    table.resize(std::max<std::size_t>(table.size(), 16));
    return table;
}

ibv_gid parse_gid(const std::string& text) {
    const std::string ipv6 = text.find(':') == std::string::npos ? "::ffff:" + text : text;
    ibv_gid gid{};
    if (inet_pton(AF_INET6, ipv6.c_str(), gid.raw) != 1) {
        reject(text, "an IP address");
    }
    return gid;
}

bool is_ipv4(const ibv_gid& gid) {
    const auto address = std::bit_cast<in6_addr>(gid);
    return IN6_IS_ADDR_V4MAPPED(&address);
}

}  // namespace test_device
