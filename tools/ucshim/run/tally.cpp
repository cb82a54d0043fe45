#include "run/tally.hpp"

#include <fmt/format.h>

#include <array>
#include <cinttypes>
#include <cstdio>
#include <utility>

namespace ucshim::tool {
namespace {

constexpr std::string_view marker = "ucshim transport=";
constexpr std::size_t longest_stats_line = 512;

/// Whether it is what a launcher puts before a rank's lines: "[0] ", "[1,0]<stderr>:" or "0: ".
bool is_rank_label(std::string_view text) {
    return (text.starts_with('[') &&
            (text.ends_with("] ") || text.find("]<stderr>:") != text.npos)) ||
           (text.ends_with(": ") && text.find_first_not_of(" 0123456789") == text.size() - 2);
}

}  // namespace

std::string Tally::filter(std::string_view bytes) {
    std::string output;
    for (std::size_t end = 0; (end = bytes.find('\n')) != bytes.npos;) {
        line_ += bytes.substr(0, end + 1);
        bytes.remove_prefix(end + 1);
        finish_line(output);
    }
    line_ += bytes;
    if (const std::size_t held = first_to_hold(); held > passed_) {
        output.append(line_, passed_, held - passed_);
        passed_ = held;
    }
    if (line_.size() > longest_stats_line) {
        const std::size_t surplus = line_.size() - longest_stats_line;
        line_.erase(0, surplus);
        passed_ -= surplus;
    }
    return output;
}

std::string Tally::release() {
    return line_.substr(std::exchange(passed_, line_.size()));
}

std::size_t Tally::first_to_hold() const {
    const std::size_t from = line_.size() - std::min(line_.size(), longest_stats_line);
    for (std::size_t at = from; (at = line_.find(marker.front(), at)) != line_.npos; ++at) {
        if (marker.starts_with(std::string_view(line_).substr(at, marker.size()))) {
            return at;
        }
    }
    return line_.size();
}

void Tally::finish_line(std::string& output) {
    saw_unsupported_ucx_ |= line_.find("ucshim warn: UCX ") != line_.npos;
    // Ours may follow another line that was never finished.
    const std::size_t start = line_.rfind(marker);
    std::size_t end = line_.size();
    if (start != line_.npos && count(&line_[start]) && !passes_stats_on_ && passed_ <= start) {
        end = passed_ == 0 && is_rank_label({line_.data(), start}) ? 0 : start;
    }
    output.append(line_, passed_, end - passed_);
    line_.clear();
    passed_ = 0;
}

bool Tally::count(const char* stats) {
    std::array<char, 64> transport{};
    std::array<char, 64> device{};
    Traffic one;
    std::uint64_t received = 0;
    constexpr int fields = 10;
    if (std::sscanf(stats,
                    "ucshim transport=%63s device=%63s messages=%" SCNu64 " datagrams=%" SCNu64
                    " resends=%" SCNu64 " drops=%" SCNu64 " probes=%*u received=%" SCNu64
                    " moves=%" SCNu64 " tcp_peers=%" SCNu64 " stream_bytes=%" SCNu64,
                    transport.data(), device.data(), &one.messages, &one.datagrams,
                    &one.retransmits, &one.drops, &received, &one.moves, &one.tcp_peers,
                    &one.stream_bytes) != fields) {
        return false;
    }
    if (one.messages == 0 && received == 0) {
        ++idle_interfaces_;
        return true;
    }
    Traffic& sum = busy_[fmt::format("{} on {}", transport.data(), device.data())];
    ++sum.interfaces;
    sum.messages += one.messages;
    sum.datagrams += one.datagrams;
    sum.retransmits += one.retransmits;
    sum.drops += one.drops;
    sum.moves += one.moves;
    sum.tcp_peers += one.tcp_peers;
    sum.stream_bytes += one.stream_bytes;
    return true;
}

}  // namespace ucshim::tool
