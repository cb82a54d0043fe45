// `ucshim top`: two snapshots are compared into JSON, and the text is made from that.

#include <unistd.h>

#include <climits>
#include <cmath>
#include <nlohmann/json.hpp>
#include <span>
#include <thread>

#include "commands.hpp"
#include "output.hpp"
#include "top/ranks.hpp"
#include "top/screen.hpp"

namespace ucshim::tool {
namespace {

using Json = nlohmann::ordered_json;
using Lines = std::vector<std::string>;
using transport::StatusRecord;

/// A shorter wait for an ACK may only mean that the peer is waiting for a core.
constexpr Duration least_silence = std::chrono::milliseconds(500);
constexpr std::size_t most_peers_shown = 8;

Json describe_peer(const StatusRecord::Peer& peer) {
    return {{"peer", printable(peer.description)},
            {"state", peer.has_failed != 0            ? "failed"
                      : peer.silence >= least_silence ? "silent"
                                                      : "ok"},
            {"silent_seconds", in_seconds(peer.silence)},
            {"rtt_seconds", peer.rtt == Duration{} ? Json() : Json(in_seconds(peer.rtt))},
            {"cwnd", peer.cwnd},
            {"rwnd", peer.rwnd}};
}

/// `before` is null for an interface that was opened during the interval.
Json describe_interface(const StatusRecord& now, const StatusRecord* before, Duration interval) {
    // A record lags by up to 50 ms, so the time between two is the more exact measure. But the
    // earlier one may date from long before the interval, if the interface was idle.
    const Duration between = before != nullptr ? now.written_at - before->written_at : Duration{};
    const bool is_steady = between > interval / 2 && between < 2 * interval;
    Json totals;
    Json rates;
    for (const auto& [name, counter] : {std::pair{"messages_sent", &StatusRecord::messages},
                                        {"datagrams_sent", &StatusRecord::datagrams},
                                        {"datagrams_received", &StatusRecord::received},
                                        {"retransmits", &StatusRecord::retransmits},
                                        {"drops", &StatusRecord::drops}}) {
        totals[name] = now.*counter;
        rates[name] =
            static_cast<double>(now.*counter - (before != nullptr ? before->*counter : 0)) /
            in_seconds(is_steady ? between : interval);
    }
    Json peers = Json::array();
    for (const StatusRecord::Peer& peer : std::span(now.peers).first(now.peer_count)) {
        peers.push_back(describe_peer(peer));
    }
    return {{"transport", printable(now.transport)},
            {"device", printable(now.device)},
            {"connections", now.connections},
            {"totals", totals},
            {"per_second", rates},
            {"peers", peers}};
}

Json compare(const Snapshot& before, const Snapshot& now) {
    const Duration interval = now.taken_at - before.taken_at;
    Json ranks = Json::array();
    for (const Rank& rank : now.ranks) {
        Json interfaces = Json::array();
        for (const auto& [inode, record] : rank.interfaces) {
            interfaces.push_back(
                describe_interface(record, before.find(rank.pid, inode), interval));
        }
        ranks.push_back({{"rank", rank.number ? Json(*rank.number) : Json()},
                         {"pid", rank.pid},
                         {"command", rank.command},
                         {"stopped", rank.is_stopped},
                         {"interfaces", interfaces}});
    }
    std::array<char, HOST_NAME_MAX + 1> host{};
    gethostname(host.data(), host.size());
    return {{"host", printable(host)},
            {"interval_seconds", in_seconds(interval)},
            {"unreadable_interfaces", now.unreadable},
            {"ranks", ranks}};
}

/// At most five characters, such as "950", "12.3k" or "1.05M".
std::string format_count(double count) {
    const char* prefix = " kMGT";
    for (; count >= 999.5 && prefix[1] != '\0'; ++prefix) {
        count /= 1000;
    }
    return *prefix == ' ' ? fmt::format("{:.0f}", count) : fmt::format("{:.3g}{}", count, *prefix);
}

std::string format_rtt(const Json& peer) {
    if (peer["rtt_seconds"].is_null()) {
        return "-";
    }
    const double micros = peer["rtt_seconds"].get<double>() * 1e6;
    return micros < 999.5 ? fmt::format("{:.3g}us", micros)
                          : fmt::format("{:.4g}ms", std::round(micros / 100) / 10);
}

std::string format_window(const Json& peer) {
    return format_count(std::min(peer["cwnd"].get<double>(), peer["rwnd"].get<double>()));
}

std::string format_rank(const Json& rank) {
    return rank["rank"].is_null() ? "-" : rank["rank"].dump();
}

std::string interface_row(const Json& rank, const Json& interface) {
    const Json& rates = interface["per_second"];
    const double sent = rates["datagrams_sent"];
    return fmt::format(
        "{:>4} {:>7} {:<10.10} {:<17} {:>6} {:>6} {:>6} {:>6.2f} {:>5} {:>4}", format_rank(rank),
        rank["pid"].get<int>(),
        rank["stopped"].get<bool>() ? "(stopped)" : rank["command"].get<std::string>(),
        interface["transport"].get<std::string>() + '/' + interface["device"].get<std::string>(),
        format_count(rates["messages_sent"]), format_count(sent),
        format_count(rates["datagrams_received"]),
        sent == 0 ? 0 : 100 * rates["retransmits"].get<double>() / sent,
        format_count(interface["totals"]["drops"]), format_count(interface["connections"]));
}

struct PeerRow {
    std::tuple<bool, double, double> badness;
    std::string text;
};

PeerRow peer_row(const Json& rank, const Json& peer) {
    const double silence = peer["state"] == "silent" ? peer["silent_seconds"].get<double>() : 0;
    return {
        {peer["state"] == "failed", silence,
         peer["rtt_seconds"].is_null() ? 0 : peer["rtt_seconds"].get<double>()},
        fmt::format("{:>4} {:>7} {:<10} {:>6} {:>6}  {}", format_rank(rank), rank["pid"].get<int>(),
                    silence != 0 ? fmt::format("silent {:.0f}s", silence)
                                 : peer["state"].get<std::string>(),
                    format_rtt(peer), format_window(peer), peer["peer"].get<std::string>())};
}

/// The peers keep their place however many ranks there are, since they name the trouble.
Lines format_text(const Json& facts, std::size_t height) {
    Lines rows;
    std::vector<PeerRow> peers;
    for (const Json& rank : facts["ranks"]) {
        const std::size_t earlier_rows = rows.size();
        for (const Json& interface : rank["interfaces"]) {
            // UCP opens an interface on every device, and uses few of them.
            if (interface["connections"] != 0 || interface["totals"]["datagrams_sent"] != 0) {
                rows.push_back(interface_row(rank, interface));
            }
            for (const Json& peer : interface["peers"]) {
                peers.push_back(peer_row(rank, peer));
            }
        }
        if (rows.size() == earlier_rows) {
            rows.push_back(fmt::format(
                "{:>4} {:>7} {:<10.10} no traffic through ucshim yet", format_rank(rank),
                rank["pid"].get<int>(),
                rank["stopped"].get<bool>() ? "(stopped)" : rank["command"].get<std::string>()));
        }
    }
    std::ranges::stable_sort(peers, std::greater(), &PeerRow::badness);
    peers.resize(std::min({peers.size(), most_peers_shown, height / 3}));

    Lines lines{fmt::format("{}: {} of yours on ucshim", facts["host"].get<std::string>(),
                            counted(facts["ranks"].size(), "rank"))};
    if (const std::size_t unreadable = facts["unreadable_interfaces"]; unreadable != 0) {
        lines.push_back(fmt::format("Not shown: {} of another version of ucshim",
                                    counted(unreadable, "interface")));
    }
    if (rows.empty()) {
        lines.emplace_back(
            "A rank appears once UCX has opened udp or ud_verbs in it, on this host.");
        return lines;
    }
    constexpr std::size_t headings = 4;
    const std::size_t others = lines.size() + headings + peers.size();
    if (const std::size_t room = std::max(height, others + 1) - others; rows.size() > room) {
        const std::size_t hidden = rows.size() - room + 1;
        rows.resize(room - 1);
        rows.push_back(fmt::format("... and {} more; `ucshim top --once` lists all", hidden));
    }
    lines.insert(
        lines.end(),
        {"", "RANK     PID COMMAND    INTERFACE          MSG/s   TX/s   RX/s  RETX% DROPS CONN"});
    lines.insert(lines.end(), rows.begin(), rows.end());
    if (!peers.empty()) {
        lines.insert(
            lines.end(),
            {"", "RANK     PID STATE         RTT WINDOW  PEER (silent and slowest first)"});
        std::ranges::transform(peers, std::back_inserter(lines), &PeerRow::text);
    }
    return lines;
}

void show_live(Duration interval) {
    // The first view comes soon, whatever the interval.
    constexpr Duration first_interval = std::chrono::milliseconds(250);
    Screen screen;
    Snapshot before = take_snapshot();
    Lines lines;
    for (Duration wait = std::min(interval, first_interval);
         screen.show(lines, before.taken_at + wait); wait = interval) {
        Snapshot now = take_snapshot();
        lines = format_text(compare(before, now), Screen::height());
        lines.front() += "; q quits";
        before = std::move(now);
    }
}

}  // namespace

int top(const TopOptions& options) {
    if (!options.once && !options.json && isatty(STDOUT_FILENO) != 0) {
        show_live(options.interval);
        return status::ok;
    }
    const Snapshot before = take_snapshot();
    if (!before.ranks.empty()) {
        std::this_thread::sleep_for(options.interval);
    }
    const Json facts = compare(before, take_snapshot());
    for (const std::string& line :
         options.json ? Lines{facts.dump(2)} : format_text(facts, SIZE_MAX)) {
        fmt::print("{}\n", line);
    }
    flush_report();
    return status::ok;
}

}  // namespace ucshim::tool
