// A schedule has four acts: chaos; healing, after which all that can arrive must have; fresh
// connections between those who were disrupted; and closing, after which nothing may be left.

#include "protocol/schedule.hpp"

#include <set>

#include "protocol/process.hpp"
#include "protocol/stock_peer.hpp"

namespace ucshim::simulation {
namespace {

using State = Process::State;

// With the default settings: longer than the timeout, and well short of the linger time.
constexpr Duration long_outage = 45s;
constexpr Duration longest_transit = 10ms;
// Less than the timeout, so that progress cannot come from giving up.
constexpr Duration time_to_recover = 20s;
// Two linger times to notice an idle connection, and one and a timeout to give up on its peer.
constexpr Duration time_to_forget = 1000s;

class Schedule {
public:
    Schedule(std::uint64_t seed, bool verbose) : network_(seed) {
        network_.prints_packets = verbose;
    }

    void play(Totals& totals) {
        set_up();
        for (unsigned steps = 10 + dice_.below(80); steps != 0; --steps) {
            act();
            network_.run_for(dice_.up_to(dice_.pick<Duration>({0us, 0us, 5us, 50us, 300us, 2ms})));
        }
        heal();
        check_progress();
        check_fresh_connections();
        check_closing();
        totals.digest += network_.digest;
        totals.packets += network_.packets_carried;
        for (const Stream& stream : ledger_.streams()) {
            totals.messages += stream.delivered;
            totals.failed_connections += stream.failure ? 1 : 0;
        }
        for_each_process(
            [&](Process& process) { totals.moves += process.engine().counters().moves; });
    }

private:
    /// A connection that its user holds.
    struct Handle {
        Node* node;
        Stream* stream;
        /// The other direction, if the two were paired.
        Stream* twin = nullptr;
    };

    void note(std::string_view action, Port port, const Stream* stream = nullptr) const {
        if (network_.prints_packets) {
            fmt::print("port {}: {} {}\n", port, action, stream ? std::to_string(stream->id) : "");
        }
    }

    void set_up() {
        format_ = dice_.pick({Format::wide, Format::stock});
        has_stock_ = format_ == Format::stock && dice_.chance(0.5);
        max_datagram_ = format_ == Format::wide ? dice_.pick({548U, 1472U, 1472U, 8972U, 65507U})
                                                : dice_.pick({128U, 256U, 1024U, 4096U});
        first_psn_ = Psn(dice_.pick({1U, 0x10000 - dice_.below(20), 0U - dice_.below(20)}));
        if (format_ == Format::wide && dice_.chance(0.15)) {
            healthy_.black_hole = dice_.pick({1232U, 1472U});
        }
        if (format_ == Format::wide && dice_.chance(0.5)) {
            subnets_ = 1 + dice_.below(3);
            lifeline_ = {dice_.below(subnets_), dice_.chance(0.5)};
        }
        for (unsigned count = 2 + dice_.below(2); count != 0; --count) {
            nodes_.push_back(make_process(next_port_++));
        }
        if (has_stock_) {
            nodes_.back().reset();
            nodes_.back() = std::make_unique<StockPeer>(network_, ledger_, next_port_++,
                                                        max_datagram_, first_psn_.low());
            static_cast<StockPeer&>(*nodes_.back()).defers_replies = dice_.chance(0.5);
        }
        change_weather();
    }

    std::unique_ptr<Node> make_process(Port port) {
        Hardware hardware{.format = format_, .max_datagram = max_datagram_, .subnets = subnets_};
        if (!has_stock_ && dice_.chance(0.1)) {
            hardware.max_datagram = std::min(max_datagram_, dice_.pick({1024U, 1472U}));
        }
        // Far less than on a real link, so that schedules reach the BulkPath.
        hardware.least_for_stream = dice_.pick({100U, 1500U, 16U << 10});
        hardware.bytes_before_stream = dice_.pick({100U, 10'000U});
        hardware.receive_capacity = dice_.pick({80U << 10, 208U << 10, 4U << 20});
        hardware.send_queue = dice_.pick<std::size_t>({2, 16, SIZE_MAX, SIZE_MAX});
        hardware.device_delay = dice_.pick<Duration>({0us, 0us, 3us, 100us});
        Config config = make_config(format_, dice_);
        config.first_psn = first_psn_;
        config.ud.max_window = dice_.pick({2U, 8U, 1025U, 1025U, 1025U});
        return std::make_unique<Process>(network_, ledger_, port, hardware, config);
    }

    void change_weather() {
        network_.conditions = {.loss = dice_.pick({0.0, 0.01, 0.1, 0.3}),
                               .bursts = dice_.pick({0.0, 0.0, 0.02}),
                               .duplication = dice_.pick({0.0, 0.02, 0.3}),
                               .stragglers = dice_.pick({0.0, 0.05}),
                               .delay = dice_.pick<Duration>({2us, 10us, 200us}),
                               .jitter = dice_.pick<Duration>({0us, 5us, 100us}),
                               .black_hole = healthy_.black_hole,
                               .bytes_per_second = dice_.pick({0.0, 0.0, 1e9, 1e7}),
                               .mark_time = dice_.pick<Duration>({10us, 1h})};
    }

    Node& any_node() { return *nodes_[dice_.below(nodes_.size())]; }
    static Process* ours(Node& node) { return dynamic_cast<Process*>(&node); }
    static bool can_act(Node& node) { return !ours(node) || ours(node)->state() != State::stopped; }

    void act() {
        const unsigned roll = dice_.below(100);
        if (subnets_ != 0 && dice_.chance(0.1)) {
            change_paths(any_node());
        } else if (roll < 15 || handles_.empty()) {
            open_connection();
        } else if (roll < 88) {
            use(dice_.below(handles_.size()));
        } else if (roll < 91) {
            change_weather();
        } else if (const std::size_t index = dice_.below(nodes_.size()); ours(*nodes_[index])) {
            disturb(index);
        }
    }

    /// Paths die, heal, block one direction and change address. Races take longer than most steps.
    void change_paths(Station& station) {
        note("has other paths", station.port());
        if (dice_.chance(0.2)) {
            station.nat_mapping = dice_.chance(0.3) ? 0 : ++mappings_;
        } else {
            station.obstacles[dice_.below(subnets_)] = {dice_.chance(0.3), dice_.chance(0.3),
                                                        dice_.chance(0.3), dice_.chance(0.2)};
        }
        network_.run_for(dice_.pick<Duration>({0ms, 20ms, 200ms, 1500ms}));
    }

    void open_connection() {
        Node& first = any_node();
        Node& second = any_node();
        if (!can_act(first) || !can_act(second) || (!ours(first) && !ours(second))) {
            return;
        }
        if (dice_.chance(0.25)) {
            const auto [forth, back] = pair_up(first, second);
            handles_.push_back({&first, &forth, &back});
            handles_.push_back({&second, &back, &forth});
            return note("pairs", first.port(), &forth);
        }
        connect(first, second);
        if (dice_.chance(0.3)) {
            connect(second, first);
        }
    }

    Stream& connect(Node& from, Node& to) {
        Stream& stream = *handles_.emplace_back(Handle{&from, &from.connect_to(to)}).stream;
        note("connects", from.port(), &stream);
        return stream;
    }

    void use(std::size_t index) {
        const auto [node, stream, twin] = handles_[index];
        if (!can_act(*node)) {
            return;
        }
        const unsigned roll = dice_.below(100);
        if (roll < 8) {
            close(index);
        } else if (roll < 13) {
            note("checks", node->port(), stream);
            node->check(*stream);
        } else if (roll < 20 && ours(*node)) {
            note("cancels", node->port(), stream);
            ours(*node)->cancel(*stream);
        } else if (roll < 35 && ours(*node)) {
            note("flushes", node->port(), stream);
            ours(*node)->flush(*stream);
        } else {
            send_burst(*node, *stream);
        }
    }

    void send_burst(Node& node, Stream& stream) {
        note("sends on", node.port(), &stream);
        const std::uint32_t largest =
            std::min(node.max_message(),
                     dice_.chance(0.02) ? UINT32_MAX : dice_.pick({16U, 200U, 200U, 3000U}));
        for (unsigned count = largest > 4096 ? dice_.pick({1, 1, 5}) : dice_.pick({1, 1, 2, 4, 16});
             count != 0; --count) {
            const std::uint32_t size =
                dice_.chance(0.1) ? largest
                                  : Ledger::least_size + dice_.below(largest - Ledger::least_size);
            if (Process* process = ours(node)) {
                using enum Process::Method;
                process->send(stream, size, dice_.pick({copy, copy, copy, fill, zero_copy}));
            } else {
                node.send(stream, size);
            }
        }
    }

    void close(std::size_t index) {
        const Handle handle = handles_[index];
        note("closes", handle.node->port(), handle.stream);
        handle.node->close(*handle.stream);
        if (handle.twin != nullptr) {
            unwanted_.insert(handle.twin->id);
        }
        handles_.erase(handles_.begin() + static_cast<std::ptrdiff_t>(index));
    }

    void disturb(std::size_t index) {
        Process& process = *ours(*nodes_[index]);
        const unsigned roll = dice_.below(100);
        if (process.is_cut_off || process.state() != State::polling) {
            note("is back", process.port());
            restore(process);
        } else if (roll < 60) {
            note("pauses", process.port());
            process.set_state(dice_.pick({State::computing, State::stopped}));
        } else if (roll < 85) {
            note("is cut off", process.port());
            process.is_cut_off = true;
        } else if (roll < 89 && !std::exchange(had_long_outage_, true)) {
            note("has a long outage", process.port());
            heal();
            dice_.chance(0.5) ? process.set_state(State::stopped) : void(process.is_cut_off = true);
            disrupted_.insert(process.port());
            // A deadlock of stock's must be seen before it has ended in a timeout.
            network_.run_for(time_to_recover);
            excuse_deadlocks();
            network_.run_for(long_outage - time_to_recover);
            restore(process);
            change_weather();
        } else {
            restart(index);
        }
    }

    void restart(std::size_t index) {
        const Port port = nodes_[index]->port();
        note("restarts", port);
        if (dice_.chance(0.5)) {
            ours(*nodes_[index])->leave(2ms);
        }
        disrupted_.insert(port);
        std::erase_if(handles_, [&](const Handle& handle) { return handle.node->port() == port; });
        nodes_[index].reset();
        // Stock's format cannot tell two lives of a queue apart, so their packets must not mingle.
        network_.run_for(format_ == Format::stock ? longest_transit : Duration{});
        // Stock aborts if a queue number returns with other endpoints, whoever is behind it.
        nodes_[index] = make_process(has_stock_ ? next_port_++ : port);
    }

    static void restore(Process& process) {
        process.is_cut_off = false;
        process.set_state(State::polling);
    }

    void for_each_process(const std::function<void(Process&)>& visit) {
        for (const auto& node : nodes_) {
            if (Process* process = ours(*node)) {
                visit(*process);
            }
        }
    }

    void heal() {
        network_.conditions = healthy_;
        for_each_process([&](Process& process) {
            restore(process);
            // Only one path is sure to work again.
            Station::Obstacles& obstacles = process.obstacles[lifeline_.subnet];
            obstacles.is_unplugged = false;
            lifeline_.is_tcp ? obstacles.drops_tcp = false
                             : obstacles.drops_udp_in = obstacles.drops_udp_out = false;
            process.nat_mapping = 0;
        });
    }

    bool is_excused(const Stream& stream) const {
        return disrupted_.contains(stream.from) || disrupted_.contains(stream.to) ||
               unwanted_.contains(stream.id);
    }

    static void require_complete(const Stream& stream) {
        require(!stream.failure, "stream {} failed: {}", stream.id,
                stream.failure ? stream.failure->message : "");
        require(stream.is_complete(), "stream {} is stuck after {} of {} messages", stream.id,
                stream.delivered, stream.sizes.size());
    }

    /// Their streams must then end in an error, like any that are excused.
    void excuse_deadlocks() {
        if (!has_stock_) {
            return;
        }
        const auto& stock = static_cast<const StockPeer&>(*nodes_.back());
        for_each_process([&](Process& process) {
            process.engine().connections().for_each([&](const Connection& connection) {
                if (connection.state() == Connection::State::connecting &&
                    stock.waits_for_nack_from(process.port())) {
                    disrupted_.insert(process.port());
                }
            });
        });
    }

    void check_progress() {
        network_.run_for(time_to_recover);
        excuse_deadlocks();
        for (const Stream& stream : ledger_.streams()) {
            require(stream.delivered >= stream.confirmed, "stream {} lost a completed message",
                    stream.id);
            if (!is_excused(stream)) {
                require_complete(stream);
            }
        }
        network_.run_for(time_to_forget);
        for (const Handle& handle : handles_) {
            const Stream& stream = *handle.stream;
            require(!stream.failure || is_excused(stream), "idle stream {} failed", stream.id);
            require(stream.is_complete() || stream.failure ||
                        stream.cancelled == stream.sizes.size() || !ours(*handle.node),
                    "stream {} lost messages without an error", stream.id);
        }
        for_each_process([](Process& process) {
            require(process.open_requests() == 0, "a request of port {} never ended",
                    process.port());
        });
    }

    void check_fresh_connections() {
        std::vector<Stream*> fresh;
        for_each_process([&](Process& from) {
            for_each_process([&](Process& to) {
                if (disrupted_.contains(from.port()) || disrupted_.contains(to.port())) {
                    from.send(*fresh.emplace_back(&connect(from, to)), 100);
                }
            });
        });
        network_.run_for(time_to_recover);
        for (const Stream* stream : fresh) {
            require_complete(*stream);
        }
    }

    void check_closing() {
        while (!handles_.empty()) {
            close(handles_.size() - 1);
        }
        network_.run_for(time_to_forget);
        for_each_process([](Process& process) {
            require(process.is_at_rest(), "port {} leaks", process.port());
            // Stock never says that it has closed, so what its requests made has to stay.
            process.engine().connections().for_each([&](const Connection& connection) {
                require(connection.role() == Connection::Role::passive &&
                            connection.peer_kind() == PeerKind::stock,
                        "port {} keeps a connection that no one needs", process.port());
            });
        });
        if (has_stock_) {
            for (const Port port : static_cast<StockPeer&>(*nodes_.back()).abandoned_by) {
                require(disrupted_.contains(port), "port {} left stock's reply unanswered", port);
            }
        }
        raise_violation();
    }

    Network network_;
    Dice& dice_ = network_.dice;
    Ledger ledger_{network_};
    Format format_ = Format::wide;
    bool has_stock_ = false;
    bool had_long_outage_ = false;
    std::uint32_t max_datagram_ = 0;
    Psn first_psn_;
    Conditions healthy_;
    Subnet subnets_ = 0;
    struct {
        Subnet subnet = 0;
        bool is_tcp = false;
    } lifeline_;
    std::uint32_t mappings_ = 0;
    Port next_port_ = 1;
    std::vector<std::unique_ptr<Node>> nodes_;
    std::vector<Handle> handles_;
    /// Ports whose connections may fail.
    std::set<Port> disrupted_;
    /// Streams to a paired connection that was closed.
    std::set<std::uint32_t> unwanted_;
};

}  // namespace

void play_schedule(std::uint64_t seed, bool verbose, Totals& totals) {
    Schedule(seed, verbose).play(totals);
    raise_violation();
}

}  // namespace ucshim::simulation
