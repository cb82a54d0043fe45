// The first host's part in `ucshim check`.

#include <future>
#include <optional>

#include "base/text.hpp"
#include "check/findings.hpp"
#include "check/roles.hpp"
#include "output.hpp"

namespace ucshim::tool {
namespace {

using Round = std::vector<HostPair>;

/// One round of a round-robin tournament, in which no host is in two pairs. Among an odd number of
/// seats, those whose numbers add up to the round's play each other. That leaves one seat over,
/// which plays the last host if the hosts are even in number.
Round round_robin(std::uint32_t hosts, std::uint32_t seats, std::uint32_t round) {
    Round pairs;
    for (std::uint32_t host = 0; host < seats; ++host) {
        const std::uint32_t opposite = (round + seats - host) % seats;
        const std::uint32_t partner = opposite == host ? seats : opposite;
        if (host < partner && partner < hosts) {
            pairs.emplace_back(host, partner);
        }
    }
    return pairs;
}

class Coordinator {
public:
    explicit Coordinator(const CheckOptions& options)
        : options_(options), members_(options.hosts.size()), findings_(options.hosts) {}

    bool run() {
        call_all();
        const auto hosts = static_cast<std::uint32_t>(members_.size());
        const std::uint32_t rounds = hosts % 2 == 0 ? hosts - 1 : hosts;
        Stopwatch watch("checking");
        for (std::uint32_t round = 0; round < rounds; ++round) {
            watch.show_progress([&] { return fmt::format("round {} of {}", round + 1, rounds); });
            test(round_robin(hosts, rounds, round));
        }
        // The other pairs of its round may have filled a link that they share.
        for (const HostPair& pair : findings_.slow_pairs()) {
            watch.show_progress([] { return "testing the slow pairs again, one at a time"; });
            test({pair});
        }
        // First, since a launcher may end all processes once one has failed.
        findings_.print(options_.transport);
        const bool is_sound = findings_.is_sound();
        for (const Member& member : members_) {
            if (member.control) {
                std::ignore = attempt([&] {
                    member.control->send(Order{is_sound ? Order::Kind::pass : Order::Kind::fail});
                });
            }
        }
        return is_sound;
    }

private:
    struct Member {
        std::optional<Control> control;
        bool takes_part = false;
    };

    /// All at once, since a host that is down takes the whole wait.
    void call_all() {
        Call call{.hosts_checksum = checksum_of(options_.hosts)};
        copy_text(call.transport, options_.transport);
        std::vector<std::future<Result<Report>>> answers(members_.size());
        for (std::uint32_t host = 0; host < members_.size(); ++host) {
            answers[host] = std::async(std::launch::async, [this, host, call] {
                return attempt([&] {
                    const Control& control = members_[host].control.emplace(
                        Control::connect(options_.hosts[host], options_.port, options_.wait));
                    control.send(call);
                    return control.receive<Report>();
                });
            });
        }
        for (std::uint32_t host = 0; host < members_.size(); ++host) {
            if (const Result<Report> answer = answers[host].get(); !answer) {
                findings_.add_absent(host, answer.error().message +
                                               "; is it up, and is `ucshim check` running there?");
            } else if (answer->has_fault()) {
                findings_.add_absent(host, printable(answer->fault));
            } else {
                members_[host].takes_part = true;
            }
        }
    }

    void test(Round pairs) {
        std::erase_if(pairs, [&](HostPair pair) {
            return !members_[pair.first].takes_part || !members_[pair.second].takes_part;
        });
        for (const auto& [leader, follower] : pairs) {
            const Plan plan = Plan::make(options_.transport, options_.duration, options_.timeout);
            give(follower, {Order::Kind::follow, leader, plan});
            give(leader, {Order::Kind::lead, follower, plan});
        }
        for (const HostPair& pair : pairs) {
            // A follower's fault reaches its leader, who reports it.
            const std::optional<Report> report = hear(pair.first);
            if (hear(pair.second) && report) {
                findings_.add(pair, *report);
            }
        }
    }

    void give(std::uint32_t host, const Order& order) {
        talk_to(host, [&](const Control& control) { control.send(order); });
    }

    std::optional<Report> hear(std::uint32_t host) {
        // A test has three measurements and, on a bad path, about as many waits. Lost probes
        // lengthen it too.
        const Duration longest_test =
            3 * options_.duration + 6 * options_.timeout + std::chrono::seconds(30);
        std::optional<Report> report;
        talk_to(host, [&](const Control& control) {
            control.set_timeout(longest_test);
            report = control.receive<Report>();
        });
        return report;
    }

    /// A member that fails to talk takes no further part.
    void talk_to(std::uint32_t host, const auto& talk) {
        Member& member = members_[host];
        if (!member.takes_part || !member.control) {
            return;
        }
        if (const auto done = attempt([&] { talk(*member.control); }); !done) {
            member.takes_part = false;
            findings_.add_absent(host, "it was lost during the check: " + done.error().message);
        }
    }

    const CheckOptions& options_;
    std::vector<Member> members_;
    Findings findings_;
};

}  // namespace

bool coordinate(const CheckOptions& options) {
    return Coordinator(options).run();
}

}  // namespace ucshim::tool
