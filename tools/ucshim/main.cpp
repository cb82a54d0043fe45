// The command line.

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <boost/algorithm/string/join.hpp>
#include <boost/algorithm/string/trim.hpp>

#include "base/log.hpp"
#include "base/parse.hpp"
#include "base/setting_table.hpp"
#include "check/host_list.hpp"
#include "commands.hpp"
#include "installation.hpp"

namespace ucshim::tool {
namespace {

/// Takes our own transports, and those in `names`.
CLI::Option* add_transport(CLI::App& app, std::string& transport, const std::string& help,
                           std::vector<std::string> names = {}) {
    for (const transport::Module* module : modules) {
        names.emplace_back(module->transport);
    }
    const auto take = [&transport, names](const std::string& text) {
        transport = parse::normalised(text);
        if (std::ranges::find(names, transport) == names.end()) {
            throw CLI::ValidationError("--transport",
                                       fmt::format("{:?} is not a transport; expected {}", text,
                                                   boost::join(names, " or ")));
        }
    };
    return app.add_option_function<std::string>("-t,--transport", take, help)
        ->type_name(boost::join(names, "|"))
        ->default_str(transport);
}

CLI::Option* add_time(CLI::App& app, const std::string& name, Duration& time,
                      const std::string& help) {
    const auto take = [&time, name](const std::string& text) {
        const auto value = parse::duration(text);
        if (!value || *value < shortest_time || *value > longest_time) {
            throw CLI::ValidationError(
                name, fmt::format("{:?} is not a time from 1ms to 24h, such as 30s", text));
        }
        time = *value;
    };
    return app.add_option_function<std::string>(name, take, help)
        ->type_name("TIME")
        ->default_str(fmt::format("{}s", in_seconds(time)));
}

/// CLI11's own numbers would read 0100 as octal.
void add_port(CLI::App& app, std::uint16_t& port) {
    const auto take = [&port](const std::string& text) {
        const auto value = parse::count(text);
        if (!value || *value == 0 || *value > UINT16_MAX) {
            throw CLI::ValidationError("--port",
                                       fmt::format("{:?} is not a port from 1 to 65535", text));
        }
        port = static_cast<std::uint16_t>(*value);
    };
    app.add_option_function<std::string>("-p,--port", take, "TCP port on which the hosts meet")
        ->type_name("PORT")
        ->default_str(std::to_string(port));
}

CLI::Option* add_host(CLI::App& app, std::string& host) {
    const auto take = [&host](const std::string& text) {
        host = boost::trim_copy(text);
        // The resolver would take a bare number for an IPv4 address.
        const bool is_number = !host.empty() && host.find_first_not_of("0123456789") == host.npos;
        if (is_number || std::ranges::count(host, ':') == 1 || host.find("]:") != host.npos) {
            throw CLI::ValidationError(
                fmt::format("{:?} is not a host; give a port with --port", text));
        }
        if (host.starts_with('[') && host.ends_with(']')) {
            host = host.substr(1, host.size() - 2);
        }
    };
    return app.add_option_function<std::string>(
        "host", take, "The host that listens; with --listen, the only address to listen on");
}

CLI::App& add_run(CLI::App& parent, RunOptions& options) {
    CLI::App& app =
        *parent.add_subcommand("run", "Run a command on ucshim, and sum up its traffic");
    CLI::Option* transport =
        add_transport(app, options.transport,
                      "Use this transport between hosts; tcp runs on stock UCX, for comparison",
                      {std::string(RunOptions::stock_transport)});
    app.add_flag("-a,--all-traffic", options.all_traffic, "Use it within a host too")
        ->needs(transport);
    app.add_flag("--no-summary", options.no_summary,
                 "Become the command, and leave its stderr alone");
    app.add_option("command", options.command, "The command and its arguments")->type_name("");
    app.footer(
        "Example: ucshim run --transport udp mpiexec -n 4 ./app\n"
        "Exit status: the command's; 125 for a bad option or setting, 126 if the command cannot\n"
        "be run, 127 if it is not found.");
    return app;
}

CLI::App& add_info(CLI::App& parent, InfoOptions& options) {
    CLI::App& app = *parent.add_subcommand("info", "Show the UCX, devices, limits and settings");
    app.add_flag("--json", options.json, "Print everything, as one JSON object");
    app.add_flag("-a,--all", options.all, "List every device and setting, with its help");
    app.footer("Exit status: 0, or 1 if it lists a problem, or 2 for a bad option.");
    return app;
}

CLI::App& add_top(CLI::App& parent, TopOptions& options) {
    CLI::App& app = *parent.add_subcommand("top", "Watch the traffic of your ranks on this host");
    app.add_flag("-1,--once", options.once,
                 "Print one view and exit, as when stdout is no terminal");
    app.add_flag("--json", options.json, "Print one view as a JSON object");
    add_time(app, "-i,--interval", options.interval, "The time over which rates are measured");
    app.footer(
        "MSG/s counts messages sent, TX/s and RX/s datagrams, and RETX% retransmissions. q quits.\n"
        "Exit status: 0, or 1 if it fails, or 2 for a bad option.");
    return app;
}

void add_device(CLI::App& app, std::string& devices) {
    app.add_option("-d,--device", devices, "This host's device; by default UCX_NET_DEVICES")
        ->type_name("NAME");
}

CLI::App& add_check(CLI::App& parent, CheckOptions& options) {
    CLI::App& app =
        *parent.add_subcommand("check", "Test all pairs of hosts, and name the bad host or link");
    app.add_option("hosts", options.hosts,
                   "The same list on every host, such as node[01-16]; by default Slurm's")
        ->type_name("");
    add_port(app, options.port);
    add_device(app, options.devices);
    add_transport(app, options.transport, "The transport to test");
    add_time(app, "--duration", options.duration, "Length of each of a pair's three measurements");
    add_time(app, "--timeout", options.timeout, "How long a pair waits for an answer");
    add_time(app, "--wait", options.wait, "How long to wait for the other hosts to start");
    app.callback([&hosts = options.hosts] {
        for (const char* variable : {"SLURM_STEP_NODELIST", "SLURM_JOB_NODELIST"}) {
            if (const std::string list = environment_variable(variable);
                hosts.empty() && !list.empty()) {
                hosts = {list};
            }
        }
        const auto expanded = attempt([&] { return expand_hosts(hosts); });
        if (!expanded) {
            throw CLI::ValidationError(expanded.error().message);
        }
        hosts = *expanded;
        if (hosts.size() < 2) {
            throw CLI::RequiredError("A list of two or more hosts");
        }
    });
    app.footer(
        "Start it once on each host. The first in the list prints the report.\n"
        "Examples: srun -N 16 --ntasks-per-node 1 ucshim check\n"
        "          pdsh -w 'node[01-16]' ucshim check 'node[01-16]'\n"
        "Exit status: 0 if all pairs are sound, 1 if not, 2 for a bad option.");
    return app;
}

void add_ping(CLI::App& parent, PingOptions& options) {
    CLI::App& app = *parent.add_subcommand("ping", "Test the path between two hosts, without MPI");
    CLI::Option* host = add_host(app, options.host);
    CLI::Option* listen = app.add_flag("-l,--listen", options.listen, "Serve one test, then exit");
    add_port(app, options.port);
    add_device(app, options.devices);
    add_transport(app, options.transport, "The transport to test")->excludes(listen);
    add_time(app, "--duration", options.duration, "Length of each of the three measurements")
        ->excludes(listen);
    add_time(app, "--timeout", options.timeout, "How long to wait for an answer")->excludes(listen);
    app.callback([&options, host] {
        if (!options.listen && options.host.empty()) {
            throw CLI::RequiredError(host->get_name() + " or --listen");
        }
    });
    app.footer(
        "Example: `ucshim ping --listen` on node2, and `ucshim ping node2` on node1\n"
        "Exit status: 0 for a sound path, 1 if the test failed, 2 for a bad option, 3 if the path\n"
        "loses 1% of its datagrams or drops large ones silently.");
}

/// Takes what follows `run`'s own options out of `arguments`. CLI11 must not see it, because it
/// would split a word such as "[a,b]" and act on one such as "++".
std::vector<std::string> take_command(const CLI::App& run, std::vector<std::string>& arguments) {
    if (arguments.empty() || arguments.front() != run.get_name()) {
        return {};
    }
    auto word = arguments.begin() + 1;
    while (word != arguments.end() && word->starts_with('-') && *word != "--") {
        // Of several short options in one word, only the last can take the next as its value.
        const bool is_flags = word->find_first_not_of('a', 1) == word->size() - 1;
        const CLI::Option* option =
            run.get_option_no_throw(is_flags ? std::string{'-', word->back()} : *word);
        ++word;
        if (option != nullptr && option->get_items_expected() != 0 && word != arguments.end()) {
            ++word;
        }
    }
    std::vector<std::string> command(word != arguments.end() && *word == "--" ? word + 1 : word,
                                     arguments.end());
    arguments.erase(word, arguments.end());
    return command;
}

/// CLI11 would list the rest of the line too, backwards, and not say what it expects.
void require_subcommand_first(const CLI::App& app, const std::vector<std::string>& arguments) {
    if (arguments.empty()) {
        throw CLI::RequiredError("One of run, info, top, ping and check");
    }
    const std::string& first = arguments.front();
    const auto is_named = [&](const CLI::App* each) { return each->get_name() == first; };
    if (app.get_subcommands(is_named).empty() && first != "-h" && first != "--help" &&
        first != "--version") {
        throw CLI::ValidationError(fmt::format(
            "{:?} is not a subcommand; run, info, top, ping or check comes first", first));
    }
}

int dispatch(std::vector<std::string> arguments, int failure_status) {
    CLI::App app("Runs jobs on ucshim, and finds out why one is slow or does not start.", "ucshim");
    app.set_version_flag("--version", "ucshim " UCSHIM_VERSION);
    app.require_subcommand(0, 1);
    app.footer("`ucshim SUBCOMMAND --help` and `man ucshim` say more.");
    RunOptions run_options;
    InfoOptions info_options;
    TopOptions top_options;
    PingOptions ping_options;
    CheckOptions check_options;
    const CLI::App& run_app = add_run(app, run_options);
    const CLI::App& info_app = add_info(app, info_options);
    const CLI::App& top_app = add_top(app, top_options);
    add_ping(app, ping_options);
    const CLI::App& check_app = add_check(app, check_options);

    std::vector<std::string> command = take_command(run_app, arguments);
    try {
        require_subcommand_first(app, arguments);
        std::ranges::reverse(arguments);  // as CLI11 takes them
        app.parse(arguments);
        if (run_app.parsed() && command.empty()) {
            throw CLI::RequiredError("A command to run");
        }
    } catch (const CLI::ParseError& error) {
        return app.exit(error) == 0 ? status::ok : std::max(status::usage, failure_status);
    }
    run_options.command = std::move(command);
    if (run_app.parsed()) {
        return run(run_options);
    }
    if (top_app.parsed()) {
        return top(top_options);
    }
    if (check_app.parsed()) {
        return check(check_options);
    }
    return info_app.parsed() ? info(info_options) : ping(ping_options);
}

}  // namespace
}  // namespace ucshim::tool

int main(int argc, char** argv) {
    using namespace ucshim;
    const bool is_run = argc > 1 && std::string_view(argv[1]) == "run";
    const int failure_status = is_run ? tool::status::run_failed : tool::status::failed;
    const auto status = attempt([&] {
        return tool::dispatch({argv + 1, argv + argc}, failure_status);
    });
    if (!status) {
        log::write_line("ucshim: " + status.error().message);
    }
    return status.value_or(failure_status);
}
