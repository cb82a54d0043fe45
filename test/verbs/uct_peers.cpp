// Two UCT processes on one transport, either of which may be stock. They connect in every way, and
// exchange checked messages and keepalives on each connection.
//
//     uct_peers TRANSPORT DEVICE           the server
//     uct_peers TRANSPORT DEVICE ADDRESS   the client

#include <arpa/inet.h>
#include <poll.h>
#include <uct/api/uct.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <string_view>
#include <vector>

#include "../support/find_domain.hpp"

namespace {

constexpr std::uint16_t rendezvous_port = 13337;
constexpr std::uint64_t messages_per_round = 1500;
constexpr std::uint8_t handler_id = 3;
constexpr std::size_t pattern_period = 251;

void require(bool holds, const char* what) {
    if (!holds) {
        std::fprintf(stderr, "uct_peers: FAILED: %s\n", what);
        std::_Exit(EXIT_FAILURE);
    }
}

void check(ucs_status_t status, const char* what) {
    require(status == UCS_OK, what);
}

int meet_peer(const char* server) {
    sockaddr_in address{AF_INET, htons(rendezvous_port), {htonl(INADDR_LOOPBACK)}};
    auto* generic = reinterpret_cast<sockaddr*>(&address);
    const int stream = socket(AF_INET, SOCK_STREAM, 0);
    if (server != nullptr) {
        require(inet_pton(AF_INET, server, &address.sin_addr) == 1 &&
                    connect(stream, generic, sizeof address) == 0,
                "connect to the server");
        return stream;
    }
    require(bind(stream, generic, sizeof address) == 0 && listen(stream, 1) == 0, "listen");
    return accept(stream, nullptr, nullptr);
}

struct Resource {
    const char* transport;
    const char* device;
};

class Peer {
public:
    Peer(Resource, const char* server);
    Peer(const Peer&) = delete;
    Peer& operator=(const Peer&) = delete;
    ~Peer();

    uct_ep_h connect_to_interface();
    uct_ep_h connect_to_endpoint();
    /// Sends a round of messages, with keepalives between them, until all are acknowledged.
    void send_round(uct_ep_h);
    /// Returns when the peer has also come here, and `rounds` more of its rounds have arrived.
    void meet(unsigned rounds);
    /// Stock can write to any address of its peer's. We must take the packet and ignore it.
    void try_put(uct_ep_h);

private:
    /// Gives `ours` to the peer and returns its counterpart, making progress meanwhile.
    template <class T>
    T exchange(const T& ours) {
        T theirs;
        require(write(stream_, &ours, sizeof ours) == sizeof ours, "write to the peer");
        for (pollfd readable{stream_, POLLIN}; poll(&readable, 1, 0) != 1;) {
            progress();
        }
        require(recv(stream_, &theirs, sizeof theirs, MSG_WAITALL) == sizeof theirs,
                "hear the peer");
        return theirs;
    }
    template <class Operation>
    void insist(Operation operation, const char* what) {
        ucs_status_t status = UCS_OK;
        while ((status = operation()) == UCS_ERR_NO_RESOURCE) {
            progress();
        }
        require(!UCS_STATUS_IS_ERR(status), what);
    }
    void progress() {
        // The worker's own progress is inline, and differs between versions of UCX.
        if (uct_iface_progress(interface_) == 0) {
            sched_yield();
        }
    }
    void flush(uct_ep_h);
    ucs_status_t send(uct_ep_h, std::uint64_t number);
    void on_message(const char* data, std::size_t size);

    /// A message is its number, then these bytes.
    std::string_view body(std::uint64_t number) const {
        const std::size_t limit = number % 3 == 0 ? 32 : largest_body;
        return {pattern_.data() + number % pattern_period, number * 37 % (limit + 1)};
    }

    using Address = std::array<char, 64>;
    static constexpr std::size_t largest_body = 4096 - 8 - sizeof(std::uint64_t);

    int stream_;
    ucs_async_context_t* async_ = nullptr;
    uct_worker_h worker_ = nullptr;
    uct_md_h domain_;
    uct_iface_h interface_ = nullptr;
    uct_iface_attr_t attributes_{};
    std::vector<char> pattern_ = std::vector<char>(largest_body + pattern_period);
    uct_mem_h registration_ = nullptr;
    Address peer_device_{};
    Address peer_interface_{};
    std::vector<uct_ep_h> endpoints_;
    std::uint64_t sent_ = 0;
    std::uint64_t received_ = 0;
    std::uint64_t expected_ = 0;
};

Peer::Peer(Resource resource, const char* server)
    : stream_(meet_peer(server)),
      domain_(ucshim::test::open_domain(resource.transport, resource.device).domain) {
    check(ucs_async_context_create(UCS_ASYNC_MODE_THREAD_MUTEX, &async_), "create a context");
    check(uct_worker_create(async_, UCS_THREAD_MODE_SINGLE, &worker_), "create a worker");
    uct_iface_params_t parameters{
        .field_mask = UCT_IFACE_PARAM_FIELD_OPEN_MODE | UCT_IFACE_PARAM_FIELD_DEVICE,
        .open_mode = UCT_IFACE_OPEN_MODE_DEVICE,
        .mode = {.device = {resource.transport, resource.device}}};
    uct_iface_config_t* config = nullptr;
    check(uct_md_iface_config_read(domain_, resource.transport, nullptr, nullptr, &config),
          "read settings");
    check(uct_iface_open(domain_, worker_, &parameters, config, &interface_), "open the interface");
    uct_config_release(config);
    check(uct_iface_query(interface_, &attributes_), "query the interface");

    const auto handler = [](void* self, void* data, std::size_t size, unsigned) {
        static_cast<Peer*>(self)->on_message(static_cast<const char*>(data), size);
        return UCS_OK;
    };
    check(uct_iface_set_am_handler(interface_, handler_id, handler, this, 0), "set the handler");
    uct_iface_progress_enable(interface_, UCT_PROGRESS_SEND | UCT_PROGRESS_RECV);
    for (std::size_t index = 0; index < pattern_.size(); ++index) {
        pattern_[index] = static_cast<char>(index * index / 5);
    }
    check(uct_md_mem_reg(domain_, pattern_.data(), pattern_.size(), UCT_MD_MEM_ACCESS_RMA,
                         &registration_),
          "register memory");

    Address device{};
    Address interface {};
    check(uct_iface_get_device_address(interface_, reinterpret_cast<uct_device_addr_t*>(&device)),
          "get the device address");
    check(uct_iface_get_address(interface_, reinterpret_cast<uct_iface_addr_t*>(&interface)),
          "get the interface address");
    peer_device_ = exchange(device);
    peer_interface_ = exchange(interface);
    require(peer_device_ == device, "both ends give one port the same address");
    require(exchange(attributes_.cap.am.max_bcopy) == attributes_.cap.am.max_bcopy,
            "both ends have the same largest message");
}

Peer::~Peer() {
    for (uct_ep_h endpoint : endpoints_) {
        uct_ep_destroy(endpoint);
    }
    uct_iface_close(interface_);
    uct_md_mem_dereg(domain_, registration_);
    uct_md_close(domain_);
    uct_worker_destroy(worker_);
    ucs_async_context_destroy(async_);
    std::printf("uct_peers: passed, with %lu messages in and %lu out\n", received_, sent_);
}

uct_ep_h Peer::connect_to_interface() {
    const uct_ep_params_t parameters{
        .field_mask =
            UCT_EP_PARAM_FIELD_IFACE | UCT_EP_PARAM_FIELD_DEV_ADDR | UCT_EP_PARAM_FIELD_IFACE_ADDR,
        .iface = interface_,
        .dev_addr = reinterpret_cast<uct_device_addr_t*>(&peer_device_),
        .iface_addr = reinterpret_cast<uct_iface_addr_t*>(&peer_interface_)};
    check(uct_ep_create(&parameters, &endpoints_.emplace_back()), "connect to the interface");
    return endpoints_.back();
}

uct_ep_h Peer::connect_to_endpoint() {
    const uct_ep_params_t parameters{.field_mask = UCT_EP_PARAM_FIELD_IFACE, .iface = interface_};
    check(uct_ep_create(&parameters, &endpoints_.emplace_back()), "create an endpoint");
    uct_ep_h endpoint = endpoints_.back();
    Address address{};
    auto* typed = reinterpret_cast<uct_ep_addr_t*>(&address);
    check(uct_ep_get_address(endpoint, typed), "get the endpoint's address");
    address = exchange(address);
    check(
        uct_ep_connect_to_ep(endpoint, reinterpret_cast<uct_device_addr_t*>(&peer_device_), typed),
        "connect to the endpoint");
    // Stock forgets what it has received when it connects.
    meet(0);
    return endpoint;
}

ucs_status_t Peer::send(uct_ep_h endpoint, std::uint64_t number) {
    const std::string_view bytes = body(number);
    if (number % 3 == 0) {
        return uct_ep_am_short(endpoint, handler_id, number, bytes.data(), bytes.size());
    }
    if (number % 3 == 1) {
        const uct_iov_t piece{const_cast<char*>(bytes.data()), bytes.size(), registration_, 0, 1};
        return uct_ep_am_zcopy(endpoint, handler_id, &number, sizeof number, &piece, 1, 0, nullptr);
    }
    std::pair message(number, bytes);
    const auto pack = [](void* to, void* argument) {
        const auto& [header, rest] = *static_cast<decltype(message)*>(argument);
        std::memcpy(to, &header, sizeof header);
        return sizeof header + rest.copy(static_cast<char*>(to) + sizeof header, rest.size());
    };
    const ssize_t size = uct_ep_am_bcopy(endpoint, handler_id, pack, &message, 0);
    return size < 0 ? static_cast<ucs_status_t>(size) : UCS_OK;
}

void Peer::on_message(const char* data, std::size_t size) {
    require(size >= sizeof received_ && std::memcmp(data, &received_, sizeof received_) == 0,
            "messages come once and in order");
    require(std::string_view(data, size).substr(sizeof received_) == body(received_),
            "every byte is right");
    ++received_;
}

void Peer::flush(uct_ep_h endpoint) {
    insist(
        [&] {
            const ucs_status_t status = uct_ep_flush(endpoint, 0, nullptr);
            return status == UCS_INPROGRESS ? UCS_ERR_NO_RESOURCE : status;
        },
        "flush");
}

void Peer::send_round(uct_ep_h endpoint) {
    for (std::uint64_t index = 1; index <= messages_per_round; ++index, ++sent_) {
        insist([&] { return send(endpoint, sent_); }, "send");
        // A keepalive leaves only when nothing else is unacknowledged.
        if (index % 300 == 0) {
            flush(endpoint);
            insist([&] { return uct_ep_check(endpoint, 0, nullptr); }, "send a keepalive");
        }
    }
    flush(endpoint);
}

void Peer::meet(unsigned rounds) {
    for (expected_ += rounds * messages_per_round; received_ < expected_;) {
        progress();
    }
    exchange(true);
}

void Peer::try_put(uct_ep_h endpoint) {
    // Stock's UD has this put, without keys. Ours has either none, or a whole set with keys.
    const bool is_stock = attributes_.cap.put.max_short != 0 && attributes_.cap.put.max_zcopy == 0;
    volatile char target = 'a';
    const std::uint64_t peer_target = exchange(reinterpret_cast<std::uint64_t>(&target));
    if (is_stock) {
        insist([&] { return uct_ep_put_short(endpoint, "b", 1, peer_target, 0); }, "put");
    }
    send_round(endpoint);
    meet(1);
    require(is_stock || target == 'a', "a put writes nothing");
}

}  // namespace

int main(int argc, char** argv) try {
    require(argc == 3 || argc == 4, "the arguments are TRANSPORT DEVICE [ADDRESS]");
    const bool is_client = argc == 4;
    Peer peer({argv[1], argv[2]}, argv[3]);

    // Each side goes first once; the other then adopts the endpoint that answered.
    for (const bool goes_first : {is_client, !is_client}) {
        for (const bool sends : {goes_first, !goes_first}) {
            if (sends) {
                peer.send_round(peer.connect_to_interface());
            }
            peer.meet(sends ? 0 : 1);
        }
    }

    peer.send_round(peer.connect_to_interface());  // both at once
    peer.meet(1);

    uct_ep_h paired = peer.connect_to_endpoint();
    peer.send_round(paired);
    peer.meet(1);
    peer.try_put(paired);
} catch (const std::exception& error) {
    std::fprintf(stderr, "uct_peers: FAILED: %s\n", error.what());
    return EXIT_FAILURE;
}
