// `ucshim info`: the facts are gathered as JSON, and the text is made from that.

#include <sys/resource.h>
#include <sys/socket.h>

#include <climits>
#include <nlohmann/json.hpp>

#include "base/descriptor.hpp"
#include "base/parse.hpp"
#include "base/setting_table.hpp"
#include "commands.hpp"
#include "installation.hpp"
#include "local_ucx.hpp"
#include "output.hpp"
#include "stock/release.hpp"
#include "transport/device_list.hpp"

namespace ucshim::tool {
namespace {

using Json = nlohmann::ordered_json;
using Problems = std::vector<std::string>;

Json describe_ucx(Problems& problems) {
    const LocalUcx& ucx = local_ucx();
    if (ucx.path.empty()) {
        return nullptr;
    }
    if (!ucx.is_supported) {
        problems.push_back(
            fmt::format("UCX {} is not supported (1.{} to 1.{} are), so jobs run on it unchanged",
                        ucx.version, stock::releases.front().minor, stock::releases.back().minor));
    }
    return {{"version", ucx.version}, {"path", ucx.path}, {"supported", ucx.is_supported}};
}

/// Applies the variables to `configuration`, going on past a bad value to find them all.
Json read_settings(Configuration& configuration, Problems& problems) {
    Json rows = Json::array();
    for (const Setting& setting : all_settings()) {
        const std::vector<std::string> variables = setting.variables();
        Json set_by;
        for (const std::string& variable : variables) {
            const std::string value = local_variable(variable);
            if (parse::normalised(value).empty()) {
                continue;
            }
            if (const auto set = attempt([&] { configuration.set(setting, value, variable); })) {
                set_by = variable;
            } else {
                problems.push_back(set.error().message);
            }
            break;
        }
        rows.push_back({{"name", variables.back()},
                        {"value", configuration.get(setting)},
                        {"set_by", set_by},
                        {"default", setting.default_value},
                        {"accepted", setting.type.accepted()},
                        {"help", setting.help}});
    }
    return rows;
}

Json text_or_null(const std::string& text) {
    return text.empty() ? Json() : Json(text);
}

Json list_transports(const Settings& settings, Problems& problems) {
    Json transports = Json::array();
    const std::string variable = origin_of("UCX_NET_DEVICES");
    const transport::DeviceList allowed(local_variable("UCX_NET_DEVICES"));
    std::vector<wire::Device> all;
    bool any_is_usable = false;
    for (const transport::Module* module : modules) {
        const auto devices =
            attempt([&] { return value_or_fail(provider_of(*module).devices(settings)); });
        Json rows = Json::array();
        for (wire::Device& device : devices.value_or(std::vector<wire::Device>())) {
            all.push_back(device);
            if (device.skip_reason.empty() && !allowed.allows(device)) {
                device.skip_reason = variable + " leaves it out";
            }
            any_is_usable |= device.skip_reason.empty();
            rows.push_back({{"name", device.name},
                            {"address", text_or_null(device.address)},
                            {"mtu", device.mtu},
                            {"skipped", text_or_null(device.skip_reason)}});
        }
        transports.push_back({{"name", module->transport},
                              {"error", devices ? Json() : Json(devices.error().message)},
                              {"devices", rows}});
    }
    for (const std::string& name : allowed.missing_from(all)) {
        problems.push_back(
            fmt::format("{} names {:?}, and this host has no such device", variable, name));
    }
    if (!any_is_usable) {
        problems.emplace_back("no device is usable");
    }
    return transports;
}

/// Asks a socket, since a network namespace may hide the sysctl.
int largest_socket_buffer(int option) {
    const Descriptor probe(socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0), "socket");
    int bytes = INT_MAX / 2;
    socklen_t size = sizeof bytes;
    check_errno(setsockopt(probe.get(), SOL_SOCKET, option, &bytes, size), "setsockopt");
    check_errno(getsockopt(probe.get(), SOL_SOCKET, option, &bytes, &size), "getsockopt");
    return bytes / 2;  // The kernel doubles it, for its own records.
}

Json read_limits() {
    rlimit locked{};
    check_errno(getrlimit(RLIMIT_MEMLOCK, &locked), "getrlimit");
    return {{"socket_receive_buffer", largest_socket_buffer(SO_RCVBUF)},
            {"socket_send_buffer", largest_socket_buffer(SO_SNDBUF)},
            {"locked_memory", locked.rlim_cur == RLIM_INFINITY ? Json() : Json(locked.rlim_cur)}};
}

void check_udp_is_offered(const Settings& settings, Problems& problems) {
    if (local_ucx().asks_for_udp && !settings.offer_udp.value_or(true)) {
        problems.push_back(fmt::format("{} asks for udp, but {} switches it off",
                                       origin_of("UCX_TLS"), origin_of("UCSHIM_UDP")));
    }
}

Json gather() {
    Problems problems = unknown_variables();
    const auto library = attempt(library_path);
    if (!library) {
        problems.push_back(library.error().message);
    }
    const Json ucx = describe_ucx(problems);
    Configuration configuration;
    const Json settings = read_settings(configuration, problems);
    const Json transports = list_transports(configuration.settings(), problems);
    check_udp_is_offered(configuration.settings(), problems);
    return {{"version", UCSHIM_VERSION},
            {"library", text_or_null(library.value_or(""))},
            {"ucx", ucx},
            {"transports", transports},
            {"limits", read_limits()},
            {"settings", settings},
            {"problems", problems}};
}

std::string text(const Json& value, const char* if_null = "") {
    return value.is_null() ? if_null : value.get<std::string>();
}

/// Unless it is to show all, it keeps to 24 lines and one for each further problem.
class TextReport {
public:
    explicit TextReport(bool shows_all) : shows_all_(shows_all) {}

    void print(const Json& facts) const {
        fmt::print("ucshim {}: {}\n", UCSHIM_VERSION, text(facts["library"], "library not found"));
        if (const Json& ucx = facts["ucx"]; ucx.is_null()) {
            fmt::print("UCX: none found; only programs linked with ucshim-standalone can run\n");
        } else {
            fmt::print("UCX {}: {} ({})\n", text(ucx["version"]), text(ucx["path"]),
                       ucx["supported"].get<bool>() ? "supported" : "not supported");
        }
        for (const Json& transport : facts["transports"]) {
            print_section("Devices for " + text(transport["name"]), device_rows(transport));
        }
        print_section("Limits", limit_rows(facts["limits"]));
        print_section(
            shows_all_ ? "Settings" : "Settings that are set (--all explains every setting)",
            setting_rows(facts["settings"]));
        print_heading(facts["problems"].empty() ? "No problems found" : "Problems");
        for (const Json& problem : facts["problems"]) {
            fmt::print("  {}\n", text(problem));
        }
    }

private:
    using Rows = std::vector<std::string>;

    static constexpr std::size_t most_brief_rows = 4;

    /// The usable ones come first.
    static Rows device_rows(const Json& transport) {
        Rows usable;
        Rows skipped;
        for (const Json& device : transport["devices"]) {
            const std::string name = fmt::format("{:<16}", text(device["name"]));
            if (device["skipped"].is_null()) {
                usable.push_back(fmt::format("{} {}, MTU {}", name, text(device["address"]),
                                             device["mtu"].get<unsigned>()));
            } else {
                skipped.push_back(fmt::format("{} skipped: {}", name, text(device["skipped"])));
            }
        }
        usable.insert(usable.end(), skipped.begin(), skipped.end());
        return usable.empty() ? Rows{text(transport["error"], "none")} : usable;
    }

    static Rows limit_rows(const Json& limits) {
        const auto row = [](const char* name, const Json& bytes, const char* source) {
            const std::string amount =
                bytes.is_null() ? "unlimited"
                                : fmt::format("{} KiB", bytes.get<std::uint64_t>() >> 10);
            return fmt::format("{:<22} {:>12}  ({})", name, amount, source);
        };
        return {row("socket receive buffer", limits["socket_receive_buffer"], "net.core.rmem_max"),
                row("socket send buffer", limits["socket_send_buffer"], "net.core.wmem_max"),
                row("locked memory", limits["locked_memory"], "ulimit -l")};
    }

    Rows setting_rows(const Json& settings) const {
        Rows rows;
        for (const Json& setting : settings) {
            const bool is_set = !setting["set_by"].is_null();
            if (is_set || shows_all_) {
                const std::string origin = is_set ? fmt::format("set by {}; default {}",
                                                                origin_of(text(setting["set_by"])),
                                                                text(setting["default"]))
                                                  : "default";
                rows.push_back(fmt::format("{}={}  ({}){}", text(setting["name"]),
                                           text(setting["value"]), origin,
                                           shows_all_ ? "\n      " + text(setting["help"]) : ""));
            }
        }
        return rows.empty() ? Rows{"none"} : rows;
    }

    void print_heading(const std::string& heading) const {
        fmt::print("{}{}\n", shows_all_ ? "\n" : "", heading);
    }

    void print_section(const std::string& heading, Rows rows) const {
        if (!shows_all_ && rows.size() > most_brief_rows) {
            const std::size_t hidden = rows.size() - most_brief_rows + 1;
            rows.resize(most_brief_rows - 1);
            rows.push_back(fmt::format("... and {} more, which --all lists", hidden));
        }
        print_heading(heading);
        for (const std::string& row : rows) {
            fmt::print("  {}\n", row);
        }
    }

    const bool shows_all_;
};

}  // namespace

int info(const InfoOptions& options) {
    const Json facts = gather();
    if (options.json) {
        // Names of variables, files and interfaces need not be UTF-8.
        fmt::print("{}\n", facts.dump(2, ' ', false, Json::error_handler_t::replace));
    } else {
        TextReport(options.all).print(facts);
    }
    flush_report();
    return facts["problems"].empty() ? status::ok : status::failed;
}

}  // namespace ucshim::tool
