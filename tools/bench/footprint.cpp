// Measures private resident memory: of a quiet UCT interface in MiB, and of a connected, idle
// endpoint in bytes.
#include <uct/api/uct.h>

#include <fstream>

#include "../../test/support/find_domain.hpp"
#include "sample.hpp"

namespace {

void check(ucs_status_t status, const char* what) {
    if (status != UCS_OK) {
        std::fprintf(stderr, "footprint: cannot %s: %s\n", what, ucs_status_string(status));
        std::exit(1);
    }
}

double resident_bytes() {
    std::ifstream status("/proc/self/status");
    std::string word;
    while (status >> word && word != "RssAnon:") {
    }
    double kib = 0;
    status >> kib;
    return kib * 1024;
}

uct_iface_h open_interface(uct_md_h domain, uct_worker_h worker, char* transport, char* device) {
    uct_iface_config_t* config = nullptr;
    check(uct_md_iface_config_read(domain, transport, nullptr, nullptr, &config), "read settings");
    const uct_iface_params_t params{
        .field_mask = UCT_IFACE_PARAM_FIELD_OPEN_MODE | UCT_IFACE_PARAM_FIELD_DEVICE,
        .open_mode = UCT_IFACE_OPEN_MODE_DEVICE,
        .mode = {.device = {.tl_name = transport, .dev_name = device}}};
    uct_iface_h interface = nullptr;
    check(uct_iface_open(domain, worker, &params, config, &interface), "open the interface");
    uct_config_release(config);
    uct_iface_progress_enable(interface, UCT_PROGRESS_SEND | UCT_PROGRESS_RECV);
    return interface;
}

/// Creates the endpoints, and connects each to its neighbour in the list.
void connect_pairs(uct_iface_h interface, std::span<uct_ep_h> endpoints) {
    uct_iface_attr_t attr;
    check(uct_iface_query(interface, &attr), "query the interface");
    std::vector<char> device_bytes(attr.device_addr_len);
    std::vector<char> endpoint_bytes(attr.ep_addr_len);
    auto* device = reinterpret_cast<uct_device_addr_t*>(device_bytes.data());
    auto* peer = reinterpret_cast<uct_ep_addr_t*>(endpoint_bytes.data());
    check(uct_iface_get_device_address(interface, device), "get the device's address");

    const uct_ep_params_t params{.field_mask = UCT_EP_PARAM_FIELD_IFACE, .iface = interface};
    for (uct_ep_h& endpoint : endpoints) {
        check(uct_ep_create(&params, &endpoint), "create an endpoint");
    }
    for (std::size_t index = 0; index < endpoints.size(); ++index) {
        check(uct_ep_get_address(endpoints[index ^ 1], peer), "get an endpoint's address");
        check(uct_ep_connect_to_ep(endpoints[index], device, peer), "connect");
    }
}

void settle(uct_worker_h worker) {
    for (const double end = bench::now() + 0.1; bench::now() < end;) {
        uct_worker_progress(worker);
    }
}

}  // namespace

int main(int argc, char** argv) try {
    if (argc != 3) {
        std::fputs("usage: footprint TRANSPORT DEVICE\n", stderr);
        return 2;
    }
    ucs_async_context_t* async = nullptr;
    check(ucs_async_context_create(UCS_ASYNC_MODE_THREAD_SPINLOCK, &async), "create a context");
    uct_worker_h worker = nullptr;
    check(uct_worker_create(async, UCS_THREAD_MODE_SINGLE, &worker), "create a worker");
    uct_md_h domain = ucshim::test::open_domain(argv[1], argv[2]).domain;
    std::vector<uct_ep_h> endpoints(50'000);

    const double at_start = resident_bytes();
    uct_iface_h interface = open_interface(domain, worker, argv[1], argv[2]);
    settle(worker);
    const double with_interface = resident_bytes();
    connect_pairs(interface, endpoints);
    settle(worker);
    const double with_endpoints = resident_bytes();

    std::printf("result interface %.3f\nresult endpoint %.1f\n",
                (with_interface - at_start) / (1 << 20),
                (with_endpoints - with_interface) / static_cast<double>(endpoints.size()));
    bench::report_done();
    for (uct_ep_h endpoint : endpoints) {
        uct_ep_destroy(endpoint);
    }
    uct_iface_close(interface);
    uct_md_close(domain);
    uct_worker_destroy(worker);
    ucs_async_context_destroy(async);
} catch (const std::exception& error) {
    std::fprintf(stderr, "footprint: %s\n", error.what());
    return EXIT_FAILURE;
}
