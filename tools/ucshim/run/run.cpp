// `ucshim run`.

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>

#include "base/log.hpp"
#include "base/parse.hpp"
#include "commands.hpp"
#include "installation.hpp"
#include "local_ucx.hpp"
#include "output.hpp"
#include "run/supervisor.hpp"

namespace ucshim::tool {
namespace {

/// A shell does its job control through stderr, which must then be the real terminal.
bool is_interactive_shell(const Command& command) {
    if (isatty(STDIN_FILENO) == 0 || command.size() != 1) {
        return false;
    }
    while (const char* shell = getusershell()) {
        if (std::strcmp(basename(shell), basename(command.front().c_str())) == 0) {
            return true;
        }
    }
    return false;
}

bool has_standard_streams() {
    return std::ranges::all_of(std::array{STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO},
                               [](int stream) { return fcntl(stream, F_GETFD) >= 0; });
}

void refuse_contradiction(const RunOptions& options, const Settings& settings) {
    const bool is_udp = options.transport == transport::udp_module.transport;
    if (!options.transport.empty() &&
        !(is_udp ? settings.offer_udp.value_or(true) : settings.replace_ud_verbs)) {
        fail(UCS_ERR_INVALID_PARAM, "--transport {} contradicts {}, which switches it off",
             options.transport, origin_of(is_udp ? "UCSHIM_UDP" : "UCSHIM_UD_VERBS"));
    }
}

bool has_verbs_port(const Settings& settings) {
    const auto devices = attempt(
        [&] { return value_or_fail(provider_of(transport::verbs_module).devices(settings)); });
    return devices &&
           std::ranges::any_of(*devices, &std::string::empty, &wire::Device::skip_reason);
}

/// Fails for a bad value only if it concerns a transport that the job may use.
Settings settings_for_job(const RunOptions& options) {
    if (!options.transport.empty()) {
        return local_settings(module_of(options.transport).settings);
    }
    auto all = attempt([] { return local_settings(Transports::both); });
    if (!all) {
        Settings without_verbs = local_settings(Transports::udp);
        if (local_ucx().asks_for_udp || !without_verbs.replace_ud_verbs ||
            !has_verbs_port(without_verbs)) {
            return without_verbs;
        }
    }
    return value_or_fail(std::move(all));
}

/// Empty unless it is known that there was no traffic.
std::string why_nothing(const RunOptions& options, const Settings& settings, const Tally& tally,
                        bool has_failed) {
    if (tally.saw_unsupported_ucx()) {
        return "the job's UCX is not supported";
    }
    if (has_failed) {
        return {};
    }
    if (tally.idle_interfaces() != 0) {
        return options.all_traffic ? "the job opened its transport, but had nothing to send"
               : options.transport.empty()
                   ? "UCX preferred shared memory or another transport; see --transport and "
                     "--all-traffic"
                   : "ranks on one host use shared memory, unless you add --all-traffic";
    }
    if (open_mpi_avoids_ucx(options.command)) {
        return "your own pml setting keeps Open MPI off UCX";
    }
    const bool offers_udp =
        settings.offer_udp.value_or(true) && options.transport != transport::verbs_module.transport;
    if (!offers_udp && !settings.replace_ud_verbs) {
        return "UCSHIM_UDP and UCSHIM_UD_VERBS switch both transports off";
    }
    if (!offers_udp && !has_verbs_port(settings)) {
        return "this host has no usable RDMA port, and udp is off";
    }
    return {};
}

void print_traffic(const std::string& where, const Traffic& sum) {
    std::string line = fmt::format(
        "ucshim: {} carried {} messages in {} datagrams for {}; {} retransmitted ({:.2f}%), "
        "{} dropped",
        where, sum.messages, sum.datagrams, counted(sum.interfaces, "interface"), sum.retransmits,
        percent(sum.retransmits, sum.datagrams), sum.drops);
    if (sum.stream_bytes != 0) {
        line += fmt::format("; {:.1f} MB of puts and gets by TCP",
                            static_cast<double>(sum.stream_bytes) / 1e6);
    }
    if (sum.moves != 0) {
        line += fmt::format("; {} to another path, leaving {} on TCP", counted(sum.moves, "move"),
                            counted(sum.tcp_peers, "peer"));
    }
    log::write_line(line);
}

void print_summary(const RunOptions& options, const Settings& settings, const Tally& tally,
                   bool has_failed) {
    for (const auto& [where, sum] : tally.busy()) {
        print_traffic(where, sum);
    }
    const std::string failure =
        "the command failed, and a process that is killed or aborts reports none";
    if (!tally.busy().empty()) {
        if (has_failed) {
            log::write_line("ucshim: figures may be missing: " + failure);
        }
    } else if (const auto why = why_nothing(options, settings, tally, has_failed); !why.empty()) {
        log::write_line("ucshim: carried nothing: " + why);
    } else {
        log::write_line("ucshim: no figures came: " +
                        (has_failed ? failure
                                    : "the ranks may share one host and need --all-traffic, the "
                                      "program may not use UCX, UCX_TLS may leave our "
                                      "transports out, or the ranks' stderr may go elsewhere"));
    }
}

}  // namespace

int run(const RunOptions& options) {
    if (options.is_on_stock()) {
        execute(prepare_launch(options));
    }
    // A bad value is better found here than by every rank.
    const Settings settings = settings_for_job(options);
    refuse_contradiction(options, settings);

    const bool refuses_stats =
        !settings.stats && !parse::normalised(local_variable("UCSHIM_STATS")).empty();
    if (options.no_summary || refuses_stats || is_interactive_shell(options.command) ||
        !has_standard_streams()) {
        execute(prepare_launch(options));
    }

    check_errno(setenv("UCSHIM_STATS", "y", 1), "setenv");
    Tally tally(settings.stats);
    const int wait_status = supervise(prepare_launch(options), tally);
    const bool has_started =
        !WIFEXITED(wait_status) || (WEXITSTATUS(wait_status) != status::not_found &&
                                    WEXITSTATUS(wait_status) != status::not_executable);
    if (has_started || !tally.busy().empty()) {
        print_summary(options, settings, tally, wait_status != 0);
    }
    return end_like(wait_status);
}

}  // namespace ucshim::tool
