// `ucshim ping`: the script that the two ends follow, and the report.

#include "base/random.hpp"
#include "base/text.hpp"
#include "commands.hpp"
#include "node_ucx.hpp"
#include "ping/bandwidth.hpp"
#include "ping/probes.hpp"

namespace ucshim::tool {
namespace {

/// From this much loss, a path counts as degraded.
constexpr double notable_loss_percent = 1;

enum class Verdict : std::uint8_t { sound, degraded };

double percent(std::uint64_t part, std::uint64_t whole) {
    return whole == 0 ? 0 : 100 * static_cast<double>(part) / static_cast<double>(whole);
}

/// A network may repeat a datagram, so more can arrive than were sent.
double loss_percent(std::uint64_t sent, std::uint64_t arrived) {
    return percent(sent - std::min(sent, arrived), sent);
}

void print_row(std::string_view name, const std::string& value) {
    fmt::print("{:<12} {}\n", name, value);
    check_errno(std::fflush(stdout), "cannot write the report");
}

Verdict print_path(const Session& session, const PathReport& path) {
    const std::uint32_t overhead = session.header_overhead();
    const bool drops_large = path.largest_datagram < path.expected_datagram;
    print_row("reachable", "yes");
    print_row("path MTU",
              fmt::format("{} bytes{}", path.largest_datagram + overhead,
                          drops_large ? fmt::format("; larger packets vanish, though both ends "
                                                    "expect {} to fit",
                                                    path.expected_datagram + overhead)
                                      : ""));

    const auto micros = [&](double fraction) {
        return in_seconds(path.round_trips.percentile(fraction)) * 1e6;
    };
    print_row(
        "round trip",
        fmt::format("min {:g}, median {:g}, 90% {:g}, 99% {:g}, 99.9% {:g}, max {:g} us", micros(0),
                    micros(0.5), micros(0.9), micros(0.99), micros(0.999), micros(1)));

    const double out = loss_percent(path.sent, path.arrived);
    const double back = loss_percent(path.arrived, path.round_trips.count());
    print_row("loss", fmt::format("{:.3g}% out, {:.3g}% back, of {} probes", out, back, path.sent));
    return drops_large || std::max(out, back) >= notable_loss_percent ? Verdict::degraded
                                                                      : Verdict::sound;
}

void print_transfer(std::string_view direction, const Transfer& transfer) {
    print_row("bandwidth",
              fmt::format("{} {}, with {:.2f}% of {} datagrams resent",
                          format_rate(transfer.bytes, transfer.time), direction,
                          percent(transfer.resends, transfer.datagrams), transfer.datagrams));
}

Verdict lead(const Control& control, const PingOptions& options, const Settings& settings) {
    Plan plan{.duration = options.duration, .timeout = options.timeout};
    copy_text(plan.transport, options.transport);
    plan.token = unpredictable<decltype(plan.token)>();
    control.send(plan);

    const Session session(control, plan, settings, options.devices);
    print_row("path", session.description());
    const PathReport path = probe_path(session);
    const Verdict verdict = print_path(session, path);
    const Bandwidth bandwidth = measure_bandwidth(session, path.largest_datagram);
    print_transfer("out", bandwidth.out);
    print_transfer("back", bandwidth.back);
    control.send(verdict);
    return verdict;
}

Verdict follow(const Control& control, const PingOptions& options, const Settings& settings) {
    const auto plan = control.receive<Plan>();
    for (const Duration time : {plan.duration, plan.timeout}) {
        if (time < PingOptions::shortest_time || time > PingOptions::longest_time) {
            fail(UCS_ERR_INVALID_PARAM, "a time of {:g} s is out of range", in_seconds(time));
        }
    }
    control.set_timeout(std::max(plan.timeout, options.timeout));

    const Session session(control, plan, settings, options.devices);
    print_row("path", session.description());
    echo_probes(session);
    serve_bandwidth(session);
    return control.receive<Verdict>();
}

}  // namespace

int ping(const PingOptions& options) {
    const Settings settings = node_settings();
    const Control control = options.listen ? Control::accept(options) : Control::connect(options);
    const auto verdict =
        attempt([&] { return (options.listen ? follow : lead)(control, options, settings); });
    if (!verdict) {
        control.report(verdict.error().message);
        throw Failure(verdict.error());
    }
    const bool is_sound = *verdict == Verdict::sound;
    print_row("result", is_sound ? "sound" : "degraded");
    return is_sound ? status::ok : status::degraded;
}

}  // namespace ucshim::tool
