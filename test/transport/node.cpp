#include "node.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <span>
#include <stdexcept>
#include <utility>

namespace ucshim::test {
namespace {

ucs_status_t note_error(void* self, uct_ep_h endpoint, ucs_status_t status) {
    auto& node = *static_cast<Node*>(self);
    node.errors.emplace_back(endpoint, status);
    if (node.on_error) {
        node.on_error(endpoint);
    }
    return UCS_OK;
}

}  // namespace

std::string transport_name() {
    return std::getenv("TEST_TRANSPORT") ?: "udp";
}

std::string numbered(std::size_t index, std::size_t size) {
    std::string message(size, '\0');
    std::uint64_t word = index;
    for (std::size_t offset = 0; offset < size; offset += sizeof word) {
        std::memcpy(&message[offset], &word, std::min(sizeof word, size - offset));
        word = word * 6364136223846793005U + 1442695040888963407U;
    }
    return message;
}

Variable::Variable(const char* name, const char* value) : name_(name) {
    setenv(name, value, 1);
}

Variable::~Variable() {
    unsetenv(name_);
}

Node::Node(const Options& options) : owns_worker_(options.beside == nullptr) {
    const std::string transport = transport_name();
    const FoundDomain found = open_domain(transport, options.device);
    domain = found.domain;
    component = found.component;
    if (owns_worker_) {
        check(ucs_async_context_create(options.async_mode, &async));
        check(uct_worker_create(async, options.thread_mode, &worker));
    } else {
        worker = options.beside->worker;
    }

    uct_iface_params_t params{};
    params.field_mask = UCT_IFACE_PARAM_FIELD_OPEN_MODE | UCT_IFACE_PARAM_FIELD_DEVICE |
                        UCT_IFACE_PARAM_FIELD_RX_HEADROOM | UCT_IFACE_PARAM_FIELD_ERR_HANDLER |
                        UCT_IFACE_PARAM_FIELD_ERR_HANDLER_ARG;
    params.open_mode = UCT_IFACE_OPEN_MODE_DEVICE;
    params.mode.device = {transport.c_str(), found.device.c_str()};
    params.rx_headroom = options.headroom;
    if (options.alignment) {
        params.field_mask |= UCT_IFACE_PARAM_FIELD_AM_ALIGNMENT;
        params.am_alignment = *options.alignment;
    }
    if (options.align_offset) {
        params.field_mask |= UCT_IFACE_PARAM_FIELD_AM_ALIGN_OFFSET;
        params.am_align_offset = *options.align_offset;
    }
    params.err_handler = options.handles_errors ? note_error : nullptr;
    params.err_handler_arg = this;
    uct_iface_config_t* config = nullptr;
    check(uct_md_iface_config_read(domain, transport.c_str(), nullptr, nullptr, &config));
    const ucs_status_t status = uct_iface_open(domain, worker, &params, config, &interface);
    uct_config_release(config);
    if (status != UCS_OK) {
        release();
    }
    check(status);

    check(uct_iface_query(interface, &attributes));
    uct_iface_progress_enable(interface, UCT_PROGRESS_SEND | UCT_PROGRESS_RECV);
    on(0, [this](char* data, std::size_t size, unsigned) {
        received.emplace_back(data, size);
        return UCS_OK;
    });
}

Node::~Node() {
    release();
}

void Node::release() {
    close();
    for (uct_mem_h registration : registrations_) {
        uct_md_mem_dereg(domain, registration);
    }
    if (owns_worker_) {
        uct_worker_destroy(worker);
        ucs_async_context_destroy(async);
    }
    uct_md_close(domain);
}

void Node::close() {
    if (interface != nullptr) {
        uct_iface_close(std::exchange(interface, nullptr));
    }
}

void Node::on(std::uint8_t id, Handler handler, unsigned flags) {
    handlers_.at(id) = std::move(handler);
    const auto call = [](void* self, void* data, std::size_t size, unsigned message_flags) {
        return (*static_cast<Handler*>(self))(static_cast<char*>(data), size, message_flags);
    };
    check(uct_iface_set_am_handler(interface, id, call, &handlers_.at(id), flags));
}

Addresses Node::addresses() const {
    Addresses own;
    check(uct_iface_get_device_address(interface,
                                       reinterpret_cast<uct_device_addr_t*>(own.device.data())));
    check(uct_iface_get_address(interface,
                                reinterpret_cast<uct_iface_addr_t*>(own.interface.data())));
    return own;
}

uct_ep_h Node::connect(const Addresses* peer) {
    uct_ep_params_t params{.field_mask = UCT_EP_PARAM_FIELD_IFACE, .iface = interface};
    if (peer != nullptr) {
        params.field_mask |= UCT_EP_PARAM_FIELD_DEV_ADDR | UCT_EP_PARAM_FIELD_IFACE_ADDR;
        params.dev_addr = peer->device_address();
        params.iface_addr = reinterpret_cast<const uct_iface_addr_t*>(peer->interface.data());
    }
    uct_ep_h endpoint = nullptr;
    check(uct_ep_create(&params, &endpoint));
    return endpoint;
}

uct_ep_h Node::connect(const Node& peer) {
    const Addresses theirs = peer.addresses();
    return connect(&theirs);
}

uct_mem_h Node::register_memory(std::string& memory) {
    uct_mem_h handle = nullptr;
    check(uct_md_mem_reg(domain, memory.data(), memory.size(), UCT_MD_MEM_ACCESS_ALL, &handle));
    return registrations_.emplace_back(handle);
}

void run_until(const Nodes& nodes, const std::function<bool()>& done) {
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::minutes(1);
    while (!done()) {
        if (std::chrono::steady_clock::now() > deadline) {
            throw std::runtime_error("it never happened");
        }
        for (const Node* node : nodes) {
            node->progress();
        }
        if (nodes.empty()) {
            std::this_thread::sleep_for(std::chrono::microseconds(200));
        }
    }
}

ucs_status_t pair(uct_ep_h endpoint, const Node& peer, uct_ep_h other) {
    std::array<char, 64> address{};
    auto* const typed = reinterpret_cast<uct_ep_addr_t*>(address.data());
    check(uct_ep_get_address(other, typed));
    return uct_ep_connect_to_ep(endpoint, peer.addresses().device_address(), typed);
}

ucs_status_t try_send(uct_ep_h endpoint, const std::string& message, std::uint8_t id) {
    const auto pack = [](void* to, void* from) {
        return static_cast<std::string*>(from)->copy(static_cast<char*>(to), std::string::npos);
    };
    const ssize_t size = uct_ep_am_bcopy(endpoint, id, pack, const_cast<std::string*>(&message), 0);
    return size < 0 ? static_cast<ucs_status_t>(size) : UCS_OK;
}

void send(const Nodes& nodes, uct_ep_h endpoint, const std::string& message, std::uint8_t id) {
    ucs_status_t status = UCS_OK;
    run_until(nodes,
              [&] { return (status = try_send(endpoint, message, id)) != UCS_ERR_NO_RESOURCE; });
    check(status);
}

void flush(const Nodes& nodes, uct_ep_h endpoint) {
    ucs_status_t status = UCS_OK;
    run_until(nodes, [&] {
        status = uct_ep_flush(endpoint, 0, nullptr);
        return status != UCS_ERR_NO_RESOURCE && status != UCS_INPROGRESS;
    });
    check(status);
}

std::size_t fill_window(uct_ep_h endpoint, std::size_t size, std::size_t first_index) {
    std::size_t count = 0;
    while (try_send(endpoint, numbered(first_index + count, size)) == UCS_OK) {
        ++count;
    }
    return count;
}

std::size_t queue_behind_full_window(uct_ep_h endpoint, Request& request) {
    std::size_t count = 0;
    do {
        count += fill_window(endpoint, 4000);
    } while (uct_ep_pending_add(endpoint, &request, 0) != UCS_OK);
    return count;
}

bool is_stream(const std::vector<std::string>& messages, std::size_t size) {
    std::size_t index = 0;
    return std::ranges::all_of(
        messages, [&](const std::string& message) { return message == numbered(index++, size); });
}

}  // namespace ucshim::test
