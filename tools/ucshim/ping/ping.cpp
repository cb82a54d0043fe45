// `ucshim ping`: the script that the two ends follow, and the report.

#include "base/log.hpp"
#include "commands.hpp"
#include "installation.hpp"
#include "local_ucx.hpp"
#include "output.hpp"
#include "ping/bandwidth.hpp"
#include "ping/probes.hpp"

namespace ucshim::tool {
namespace {

enum class Verdict : std::uint8_t { sound, degraded };

void print_path(const PathReport& path) {
    print_row("reachable", "yes");
    print_row("path MTU", path.describe_mtu());
    const auto micros = [&](double fraction) {
        return in_seconds(path.round_trips.percentile(fraction)) * 1e6;
    };
    print_row(
        "RTT",
        fmt::format("min {:g}, median {:g}, 90% {:g}, 99% {:g}, 99.9% {:g}, max {:g} us", micros(0),
                    micros(0.5), micros(0.9), micros(0.99), micros(0.999), micros(1)));
    print_row("loss", path.describe_loss());
}

void print_transfer(std::string_view direction, const Transfer& transfer) {
    print_row("bandwidth",
              fmt::format("{} {}, with {:.2f}% of {} datagrams retransmitted",
                          format_rate(transfer.bytes_per_second()), direction,
                          percent(transfer.retransmits, transfer.datagrams), transfer.datagrams));
}

Control connect_to_listener(const PingOptions& options) {
    auto control =
        attempt([&] { return Control::connect(options.host, options.port, options.timeout); });
    if (!control && control.error().status == UCS_ERR_UNREACHABLE) {
        control.error().message += "; is `ucshim ping --listen` running there?";
    }
    return value_or_fail(std::move(control));
}

/// Listens until a `ucshim ping` has connected, and no longer.
Control accept_one(const PingOptions& options) {
    const Listener listener(options.host, options.port);
    log::write_line(fmt::format("ucshim: listening on TCP port {}", options.port));
    // NOLINTNEXTLINE(bugprone-unchecked-optional-access): there is no deadline.
    return listener.accept(never, options.timeout).value();
}

Verdict lead(const Control& control, const PingOptions& options, const Settings& settings) {
    const Plan plan = Plan::make(options.transport, options.duration, options.timeout);
    control.send(plan);

    const Session session(control, plan, settings, options.devices);
    print_row("path", session.description());
    const Result<PathReport> path = attempt([&] { return probe_path(session); });
    if (path) {
        print_path(*path);
    } else if (path.error().status == UCS_ERR_UNREACHABLE &&
               session.wire().traits().has_candidates) {
        print_row("reachable", path.error().message);  // A job would look for another path.
    } else {
        throw Failure(path.error());
    }
    const Bandwidth bandwidth =
        measure_bandwidth(session, path ? path->largest_datagram : session.max_datagram());
    print_row("path in use", bandwidth.path);
    print_transfer("out", bandwidth.out);
    print_transfer("back", bandwidth.back);
    const Verdict verdict =
        path && path->describe_fault().empty() ? Verdict::sound : Verdict::degraded;
    control.send(verdict);
    return verdict;
}

Verdict follow(const Control& control, const PingOptions& options) {
    const auto plan = control.receive<Plan>();
    plan.validate();
    const Settings settings = local_settings(module_of(printable(plan.transport)).settings);
    control.set_timeout(std::max(plan.timeout, options.timeout));

    const Session session(control, plan, settings, options.devices);
    print_row("path", session.description());
    echo_probes(session);
    serve_bandwidth(session);
    return control.receive<Verdict>();
}

}  // namespace

int ping(const PingOptions& options) {
    // A listener learns the transport from the other end, but can refuse a bad UCSHIM_ value now.
    const Settings settings =
        local_settings(options.listen ? Transports::none : module_of(options.transport).settings);
    const Control control = options.listen ? accept_one(options) : connect_to_listener(options);
    const Verdict verdict = control.report_failure_of([&] {
        return options.listen ? follow(control, options) : lead(control, options, settings);
    });
    const bool is_sound = verdict == Verdict::sound;
    print_row("result", is_sound ? "sound" : "degraded");
    return is_sound ? status::ok : status::degraded;
}

}  // namespace ucshim::tool
