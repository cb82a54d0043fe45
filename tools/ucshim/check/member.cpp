// One host's part in `ucshim check`. Each test of a pair is a short `ucshim ping`.

#include "base/text.hpp"
#include "check/messages.hpp"
#include "check/roles.hpp"
#include "installation.hpp"
#include "local_ucx.hpp"
#include "output.hpp"
#include "ping/bandwidth.hpp"
#include "ping/probes.hpp"

namespace ucshim::tool {
namespace {

/// Runs `step`, and makes a fault of whatever stops it.
template <class Step>
Report report_on(Step&& step) {
    Report report{};
    if (const auto done = attempt([&] { step(report); }); !done) {
        copy_text(report.fault, done.error().message);
    }
    return report;
}

class Member {
public:
    Member(const CheckOptions& options, const Listener& listener)
        : options_(options), listener_(listener) {}

    /// Fails with what keeps this host from any test.
    void prepare(const Call& call) {
        if (call.hosts_checksum != checksum_of(options_.hosts)) {
            fail(UCS_ERR_INVALID_PARAM, "it was started with another list of hosts");
        }
        const transport::Module& module = module_of(printable(call.transport));
        settings_ = local_settings(module.settings);
        choose_device(module, settings_, options_.devices, {});
    }

    void lead(const Order& order, Report& report) const {
        const Control control =
            Control::connect(options_.hosts.at(order.partner), options_.port, order.plan.timeout);
        control.send(order.plan.token);
        control.report_failure_of([&] {
            const Session session(control, order.plan, settings_, options_.devices);
            const PathReport path = probe_path(session);
            const auto [out, back, path_in_use] = measure_bandwidth(session, path.largest_datagram);
            control.send(EndOfTest{});
            copy_text(report.fault, path.describe_fault());
            report.path_mtu = path.mtu();
            report.median_rtt = path.round_trips.percentile(0.5);
            report.bytes_per_second = std::min(out.bytes_per_second(), back.bytes_per_second());
        });
    }

    void follow(const Order& order) const {
        const Control control = accept_leader(order.plan);
        control.report_failure_of([&] {
            const Session session(control, order.plan, settings_, options_.devices);
            echo_probes(session);
            serve_bandwidth(session);
            control.receive<EndOfTest>();
        });
    }

private:
    struct EndOfTest {};

    /// The leader of an earlier test may have connected too late for it.
    Control accept_leader(const Plan& plan) const {
        const Time deadline = Clock::now() + plan.timeout;
        while (auto control = listener_.accept(deadline, plan.timeout)) {
            if (attempt([&] { return control->receive<std::uint64_t>(); }) == plan.token) {
                return std::move(*control);
            }
        }
        fail(UCS_ERR_TIMED_OUT, "the other end did not connect");
    }

    const CheckOptions& options_;
    const Listener& listener_;
    Settings settings_{};
};

bool obey(const Control& coordinator, Member& member) {
    const auto call = coordinator.receive<Call>();
    const Report readiness = report_on([&](Report&) { member.prepare(call); });
    coordinator.send(readiness);
    // Other pairs may take long. If the coordinator's host dies, TCP's keepalive ends the wait.
    coordinator.set_timeout(longest_time);
    for (;;) {
        const auto order = coordinator.receive<Order>();
        const bool is_test = order.kind == Order::Kind::lead || order.kind == Order::Kind::follow;
        if (!is_test || readiness.has_fault()) {
            return order.kind == Order::Kind::pass;
        }
        coordinator.send(report_on([&](Report& report) {
            order.plan.validate();
            order.kind == Order::Kind::lead ? member.lead(order, report) : member.follow(order);
        }));
    }
}

}  // namespace

bool take_part(const CheckOptions& options, const Listener& listener) {
    const std::string& first = options.hosts.front();
    const auto coordinator = listener.accept(Clock::now() + options.wait, options.timeout);
    if (!coordinator) {
        fail(UCS_ERR_TIMED_OUT,
             "{}, the first host in the list, has not called in {:g} s; is `ucshim check` running "
             "there, is this host in the list, and is TCP port {} open?",
             first, in_seconds(options.wait), options.port);
    }
    Member member(options, listener);
    const auto verdict = attempt([&] { return obey(*coordinator, member); });
    if (!verdict) {
        fail(verdict.error().status, "lost {}, the first host in the list: {}", first,
             verdict.error().message);
    }
    return *verdict;
}

}  // namespace ucshim::tool
