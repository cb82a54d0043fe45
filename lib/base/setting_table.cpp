#include "base/setting_table.hpp"

#include <arpa/inet.h>
#include <fmt/format.h>

#include <algorithm>
#include <limits>

#include "base/bytes.hpp"
#include "base/parse.hpp"

namespace ucshim {
namespace {

constexpr unsigned any_count = std::numeric_limits<unsigned>::max();

// Each kind of value says what it accepts, and reads it.

struct Switch {
    static std::string accepted() { return "y or n"; }
    static auto read(std::string_view text) { return parse::boolean(text); }
};

template <unsigned least = 0, unsigned most = any_count>
struct Count {
    static std::string accepted() {
        return most == any_count ? fmt::format("a whole number from {} up", least)
                                 : fmt::format("a whole number from {} to {}", least, most);
    }
    static auto read(std::string_view text) {
        const auto count = parse::count(text);
        return count >= least && count <= most ? count : std::nullopt;
    }
};

template <std::size_t least, std::size_t most>
struct Size {
    static std::string accepted() {
        return fmt::format("a size from {} to {} bytes, with k, m or g if you like", least, most);
    }
    static auto read(std::string_view text) {
        const auto size = parse::size(text);
        return size >= least && size <= most ? size : std::nullopt;
    }
};

struct Wait {
    static std::string accepted() { return "a time such as 50us, 10ms, 30s, 5m or inf"; }
    static auto read(std::string_view text) { return parse::duration(text); }
};

struct Period {
    static std::string accepted() { return "a time above zero, such as 50us, 10ms, 30s or 5m"; }
    static auto read(std::string_view text) {
        const auto duration = parse::duration(text);
        return duration > Duration::zero() ? duration : std::nullopt;
    }
};

struct Factor {
    static std::string accepted() { return "a number from 1 up"; }
    static auto read(std::string_view text) {
        const auto factor = parse::real(text);
        return factor >= 1.0 ? factor : std::nullopt;
    }
};

struct Ports {
    static std::string accepted() { return "a port, a range such as 50000-50100, or 0 for any"; }
    static std::optional<PortRange> read(std::string_view text) {
        const std::size_t dash = text.find('-');
        const auto first = Count<0, 65535>::read(text.substr(0, dash));
        const auto last = dash == text.npos ? first : Count<0, 65535>::read(text.substr(dash + 1));
        if (!first || !last || *first > *last || (*first == 0 && *last != 0)) {
            return std::nullopt;
        }
        return PortRange{static_cast<std::uint16_t>(*first), static_cast<std::uint16_t>(*last)};
    }
};

/// The position of `text` among `words`.
std::optional<std::size_t> which(std::string_view text,
                                 std::initializer_list<std::string_view> words) {
    const auto* found = std::ranges::find(words, parse::normalised(text));
    return found == words.end() ? std::nullopt : std::optional<std::size_t>(found - words.begin());
}

/// Whether `read` accepts every item of a list with commas.
template <class Read>
bool read_items(std::string_view text, Read read) {
    for (std::size_t comma = 0; (comma = text.find(',')) != text.npos;
         text.remove_prefix(comma + 1)) {
        if (!read(text.substr(0, comma))) {
            return false;
        }
    }
    return read(text);
}

struct Families {
    static std::string accepted() { return "inet, inet6, or both in order of preference"; }
    static std::optional<std::vector<int>> read(std::string_view text) {
        std::vector<int> families;
        const bool valid = read_items(text, [&](std::string_view item) {
            const auto found = which(item, {"inet", "inet6"});
            families.push_back(found == 0 ? AF_INET : AF_INET6);
            return found.has_value();
        });
        return valid ? std::optional(families) : std::nullopt;
    }
};

struct AllocationMethods {
    static std::string accepted() { return "a list of huge, thp, md, mmap and heap"; }
    /// Only the sources of huge pages that come before the first source of ordinary ones matter.
    static std::optional<std::vector<HugePages>> read(std::string_view text) {
        std::vector<HugePages> sources;
        bool is_settled = false;
        const bool valid = read_items(text, [&](std::string_view item) {
            is_settled |= which(item, {"mmap", "heap"}).has_value();
            if (const auto source = which(item, {"huge", "thp"}); source && !is_settled) {
                sources.push_back(static_cast<HugePages>(*source));
            }
            return which(item, {"huge", "thp", "md", "mmap", "heap"}).has_value();
        });
        return valid ? std::optional(sources) : std::nullopt;
    }
};

struct AddressType {
    static std::string accepted() { return "auto, ib_local, eth, ib_site_local or ib_global"; }
    /// UCX_IB_ADDR_TYPE. We read only whether it forces global addresses.
    static std::optional<bool> read(std::string_view text) {
        const auto found = which(text, {"auto", "ib_local", "eth", "ib_site_local", "ib_global"});
        return found ? std::optional(*found >= 3) : std::nullopt;
    }
};

struct CacheLimit {
    static std::string accepted() { return "inf, or any limit that stock UCX accepts"; }
    /// A limit of the registration cache. We read only whether one is set.
    static std::optional<bool> read(std::string_view text) { return !which(text, {"inf", "auto"}); }
};

struct PathMtu {
    static std::string accepted() { return "default, 512, 1024, 2048 or 4096"; }
    static std::optional<std::optional<unsigned>> read(std::string_view text) {
        const auto found = which(text, {"default", "512", "1024", "2048", "4096"});
        return found ? std::make_optional(parse::count(text)) : std::nullopt;
    }
};

/// Stock's yes, no or try. We treat yes as try.
struct Attempt {
    static std::string accepted() { return "try, y or n"; }
    static std::optional<bool> read(std::string_view text) {
        return which(text, {"try", "maybe"}) ? true : parse::boolean(text);
    }
};

struct ReachabilityMode {
    static std::string accepted() { return "route, local_subnet or all"; }
    static std::optional<Reachability> read(std::string_view text) {
        const auto found = which(text, {"route", "local_subnet", "all"});
        return found ? std::optional(static_cast<Reachability>(*found)) : std::nullopt;
    }
};

struct PathBits {
    static std::string accepted() { return "numbers or ranges from 0 to 127, such as 0,2-3"; }
    static std::optional<std::vector<std::uint8_t>> read(std::string_view text) {
        std::vector<std::uint8_t> all;
        const bool valid = read_items(text, [&](std::string_view item) {
            const std::size_t dash = item.find('-');
            const auto first = Count<0, 127>::read(item.substr(0, dash));
            const auto last =
                dash == item.npos ? first : Count<0, 127>::read(item.substr(dash + 1));
            if (!first || !last) {
                return false;
            }
            for (all.push_back(*first); all.back() != *last;) {
                all.push_back(all.back() + (*first < *last ? 1 : -1));
            }
            return true;
        });
        return valid ? std::optional(all) : std::nullopt;
    }
};

struct SubnetPrefix {
    static std::string accepted() {
        return "four groups of hexadecimal digits, such as fe80:0:0:0";
    }
    static std::optional<std::uint64_t> read(std::string_view text) {
        const std::string groups = parse::normalised(text);
        in6_addr address{};
        if (inet_pton(AF_INET6, (groups + ":0:0:0:0").c_str(), &address) != 1) {
            return std::nullopt;
        }
        return be64toh(load<std::uint64_t>(&address));
    }
};

struct Subnets {
    static std::string accepted() {
        return "all, or subnets such as 10.1.0.0/16,fd00::/8, after ^ to leave them out";
    }
    static std::optional<SubnetFilter> read(std::string_view text) {
        const std::string list = parse::normalised(text);
        SubnetFilter filter{.excludes = list == "all" || list.starts_with('^')};
        const auto add = [&](std::string_view item) {
            const std::size_t slash = item.find('/');
            const bool is_v4 = item.find(':') == item.npos;
            const std::string ip =
                (is_v4 ? "::ffff:" : "") + parse::normalised(item.substr(0, slash));
            const auto bits = Count<0, 128>::read(item.substr(slash + 1));
            Subnet& subnet = filter.subnets.emplace_back();
            subnet.bits = bits.value_or(0) + (is_v4 ? 96 : 0);
            return slash != item.npos && bits && subnet.bits <= 128 &&
                   inet_pton(AF_INET6, ip.c_str(), subnet.address.data()) == 1;
        };
        const bool valid = list == "all" || read_items(list.substr(filter.excludes ? 1 : 0), add);
        return valid ? std::optional(filter) : std::nullopt;
    }
};

template <class Kind>
struct OrAuto {
    static std::string accepted() { return "auto, or " + Kind::accepted(); }
    static auto read(std::string_view text) {
        const auto value = Kind::read(text);
        return value || parse::normalised(text) == "auto" ? std::make_optional(value)
                                                          : std::nullopt;
    }
};

/// Stores a value of `Kind` in the field that the member pointers in `path` lead to.
template <class Kind, Transports users, auto... path>
constexpr Setting::Type into{&Kind::accepted,
                             [](Settings& settings, std::string_view text) {
                                 const auto value = Kind::read(text);
                                 if (value) {
                                     (settings.*....*path) = *value;
                                 }
                                 return value.has_value();
                             },
                             users};

using Ud = Settings::Ud;
using Verbs = Settings::Verbs;
using Udp = Settings::Udp;
using Scope = Setting::Scope;

template <class Kind, auto field>
constexpr Setting::Type own = into<Kind, Transports::none, field>;
template <class Kind, auto field>
constexpr Setting::Type ud = into<Kind, Transports::both, &Settings::ud, field>;
template <class Kind, auto field>
constexpr Setting::Type verbs = into<Kind, Transports::ud_verbs, &Settings::verbs, field>;
template <class Kind, auto field>
constexpr Setting::Type udp = into<Kind, Transports::udp, &Settings::udp, field>;

constexpr Setting table[] = {
    {Scope::ucshim, "UDP", "auto", own<OrAuto<Switch>, &Settings::offer_udp>,
     "Offer the udp transport. Under UCP, auto offers it wherever stock's tcp is; n restores "
     "stock"},
    {Scope::ucshim, "UD_VERBS", "y", own<Switch, &Settings::replace_ud_verbs>,
     "Take the place of stock's ud_verbs; n leaves stock's in place"},
    {Scope::ucshim, "STATS", "n", own<Switch, &Settings::stats>,
     "Print one line of counters to stderr as each interface closes"},
    {Scope::ucshim, "UDP_PORT_RANGE", "0", udp<Ports, &Udp::port_range>,
     "Ports to listen on, for UDP and TCP; each interface of each worker takes one"},
    {Scope::ucshim, "UDP_SOCKET_BUFFER", "4m", udp<Size<4096, 1 << 30>, &Udp::socket_buffer>,
     "Socket buffer to ask for; the kernel caps it at net.core.rmem_max and wmem_max"},
    {Scope::tcp, "PORT_RANGE", "0", udp<Ports, &Udp::tcp_port_range>,
     "The ports of stock's tcp, on which udp takes no TCP connections"},
    {Scope::tcp, "AF_PRIO", "inet,inet6", udp<Families, &Udp::families>,
     "IP families that udp may use, best first, as for stock's tcp"},

    {Scope::ud, "TIMEOUT", "30s", ud<Period, &Ud::timeout>,
     "Silence after which a peer that owes an acknowledgement has failed"},
    {Scope::ud, "LINGER_TIMEOUT", "5m", ud<Wait, &Ud::linger_timeout>,
     "How long a closed endpoint outlives its peer's last packet"},
    {Scope::ud, "TIMER_TICK", "10ms", ud<Period, &Ud::timer_tick>,
     "Longest margin over the RTT before a probe; a handshake is retried after 3 ticks"},
    {Scope::ud, "TIMER_BACKOFF", "2.0", ud<Factor, &Ud::timer_backoff>,
     "Growth of the retransmit interval after each timeout"},
    {Scope::ud, "MIN_POKE_TIME", "250ms", ud<Wait, &Ud::min_poke_time>,
     "Retransmit interval from which a probe also wakes a sleeping peer"},
    {Scope::ud, "MAX_WINDOW", "1025", ud<Count<2, 1025>, &Ud::max_window>,
     "One more than the most unacknowledged packets; on udp, 1025 allows 16384"},
    {Scope::ud, "RX_QUEUE_LEN_INIT", "128", verbs<Count<1>, &Verbs::rx_queue_len_init>,
     "Receives posted once the interface has an endpoint"},
    {Scope::ud, "ETH_DGID_CHECK", "y", verbs<Switch, &Verbs::eth_dgid_check>,
     "On RoCE, drop packets that were sent to another GID"},

    {Scope::ib, "SEG_SIZE", "8192", verbs<Size<128, 1 << 30>, &Verbs::seg_size>,
     "Largest packet; the port's MTU also caps it"},
    {Scope::ib, "TX_QUEUE_LEN", "256", verbs<Count<1>, &Verbs::tx_queue_len>,
     "Depth of the send queue"},
    {Scope::ib, "RX_QUEUE_LEN", "4096", verbs<Count<16>, &Verbs::rx_queue_len>,
     "Depth of the receive queue, from 16 up"},
    {Scope::ib, "TX_MIN_INLINE", "64", verbs<Size<0, 1 << 16>, &Verbs::tx_min_inline>,
     "Inline bytes to ask the HCA for"},
    {Scope::ib, "TX_MIN_SGE", "5", verbs<Count<1>, &Verbs::tx_min_sge>,
     "Scatter/gather entries to ask the HCA for"},
    {Scope::ib, "RX_MAX_BATCH", "16", verbs<Count<1>, &Verbs::rx_max_batch>,
     "Receives posted in one call"},
    {Scope::ib, "RX_MAX_POLL", "16", verbs<Count<1>, &Verbs::rx_max_poll>,
     "Receive completions taken in one call"},
    {Scope::ib, "ALLOC", "thp,mmap,heap", verbs<AllocationMethods, &Verbs::huge_pages>,
     "Where large buffer pools get their pages, best first; huge and thp give 2 MiB pages"},
    {Scope::ib, "IS_GLOBAL", "n", verbs<Switch, &Verbs::is_global>,
     "Send a global routing header even within an InfiniBand subnet"},
    {Scope::ib, "SL", "auto", verbs<OrAuto<Count<0, 15>>, &Verbs::service_level>, "Service level"},
    {Scope::ib, "TRAFFIC_CLASS", "auto", verbs<OrAuto<Count<0, 255>>, &Verbs::traffic_class>,
     "InfiniBand traffic class, or the DSCP and ECN byte on RoCE v2"},
    {Scope::ib, "HOP_LIMIT", "255", verbs<Count<0, 255>, &Verbs::hop_limit>,
     "Hop limit of routed packets"},
    {Scope::ib, "PKEY", "auto", verbs<OrAuto<Count<0, 0xffff>>, &Verbs::pkey>,
     "Partition key; auto takes the first, preferring full membership"},
    {Scope::ib, "NUM_PATHS", "auto", verbs<OrAuto<Count<1, 255>>, &Verbs::num_paths>,
     "Paths offered between two ports, up to 255"},
    {Scope::ib, "ROCE_PATH_FACTOR", "1", verbs<Count<>, &Verbs::roce_path_factor>,
     "Step between the UDP source ports of RoCE v2 paths"},
    {Scope::ib, "ADDR_TYPE", "auto", verbs<AddressType, &Verbs::global_address_type>,
     "The older form of IS_GLOBAL, which ib_site_local and ib_global switch on"},
    {Scope::ib, "PATH_MTU", "default", verbs<PathMtu, &Verbs::path_mtu>,
     "MTU in the port's address, for stock's connected transports"},
    {Scope::ib, "LID_PATH_BITS", "0", verbs<PathBits, &Verbs::lid_path_bits>,
     "Offsets from the base LID that InfiniBand paths take in turn"},
    {Scope::ib, "FLID_ROUTE", "y", verbs<Switch, &Verbs::flid_route>,
     "Reach other InfiniBand subnets by their floating LIDs"},
    {Scope::ib, "ROCE_REACHABILITY_MODE", "route",
     verbs<ReachabilityMode, &Verbs::roce_reachability>,
     "What a RoCE v2 peer needs: a route, a subnet or nothing. No default before UCX 1.19"},
    {Scope::ib, "ROCE_LOCAL_SUBNET", "n", verbs<Switch, &Verbs::roce_local_subnet>,
     "The older form of ROCE_REACHABILITY_MODE=local_subnet"},
    {Scope::ib, "ROCE_SUBNET_PREFIX_LEN", "auto",
     verbs<OrAuto<Count<>>, &Verbs::roce_subnet_prefix_len>,
     "Bits that a local subnet's addresses share; auto takes the network interface's"},
    {Scope::ib, "ROCE_SUBNETS", "all", verbs<Subnets, &Verbs::roce_subnets>,
     "Subnets from which a RoCE port's GID may be picked"},
    {Scope::device, "SUBNET_PREFIX", "auto", verbs<OrAuto<SubnetPrefix>, &Verbs::subnet_prefix>,
     "Use only the InfiniBand ports in this subnet; auto takes any"},
    {Scope::device, "GID_INDEX", "auto", verbs<OrAuto<Count<0, 255>>, &Verbs::gid_index>,
     "Entry of the port's GID table to send from; auto picks a routable one"},
    {Scope::device, "FORK_INIT", "try", verbs<Attempt, &Verbs::prepares_for_fork>,
     "Hide pinned pages from forked children, on kernels that would take them from the HCA"},
    {Scope::device, "PCI_RELAXED_ORDERING", "auto",
     verbs<OrAuto<Attempt>, &Verbs::relaxed_ordering>,
     "Let the HCA reorder its PCIe writes; auto does so on AMD's Zen processors"},
    {Scope::cache, "RCACHE_MAX_SIZE", "inf", verbs<CacheLimit, &Verbs::limits_cache_size>,
     "Limits stock's registration cache; with any limit, we keep none"},
    {Scope::cache, "RCACHE_MAX_REGIONS", "inf", verbs<CacheLimit, &Verbs::limits_cache_regions>,
     "The same, as a count"},
};

constexpr Setting::Type any_text{[] { return std::string("any text"); },
                                 [](Settings&, std::string_view) { return true; },
                                 Transports::none};

constexpr Setting inert_table[] = {
    {Scope::ud, "ASYNC_TIMER_TICK", "100ms", any_text},
    {Scope::ud, "RX_ASYNC_MAX_POLL", "64", any_text},
    {Scope::ib, "COUNTER_SET_ID", "auto", any_text},
    {Scope::ib, "ENABLE_CUDA_AFFINITY", "y", any_text},
    {Scope::ib, "FAILURE", "diag", any_text},
    {Scope::ib, "MAX_NUM_EPS", "inf", any_text},
    {Scope::ib, "RESOURCE_DOMAIN", "y", any_text},
    {Scope::ib, "REVERSE_SL", "auto", any_text},
    {Scope::ib, "SEND_OVERHEAD", "auto", any_text},
    {Scope::ib, "RX_BUFS_GROW", "0", any_text},
    {Scope::ib, "RX_EVENT_MOD_COUNT", "0", any_text},
    {Scope::ib, "RX_EVENT_MOD_PERIOD", "0us", any_text},
    {Scope::ib, "RX_GROW_FACTOR", "1.0", any_text},
    {Scope::ib, "RX_INLINE", "0", any_text},
    {Scope::ib, "RX_MAX_BUFS", "-1", any_text},
    {Scope::ib, "RX_MAX_CHUNK_SIZE", "128m", any_text},
    {Scope::ib, "TX_BUFS_GROW", "1024", any_text},
    {Scope::ib, "TX_EVENT_MOD_COUNT", "0", any_text},
    {Scope::ib, "TX_EVENT_MOD_PERIOD", "0us", any_text},
    {Scope::ib, "TX_GROW_FACTOR", "1.0", any_text},
    {Scope::ib, "TX_INLINE_RESP", "0", any_text},
    {Scope::ib, "TX_MAX_BATCH", "16", any_text},
    {Scope::ib, "TX_MAX_BUFS", "-1", any_text},
    {Scope::ib, "TX_MAX_CHUNK_SIZE", "128m", any_text},
    {Scope::ib, "TX_MAX_POLL", "16", any_text},
};

}  // namespace

std::span<const Setting> inert_settings() {
    return inert_table;
}

std::span<const Setting> all_settings() {
    return table;
}

}  // namespace ucshim
