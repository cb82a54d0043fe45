// Measures private resident memory: of a quiet UCT interface in MiB, and of a connected, idle
// endpoint in bytes.
#include <fstream>

#include "uct_setup.hpp"

namespace {

using bench::check;

double resident_bytes() {
    std::ifstream status("/proc/self/status");
    std::string word;
    while (status >> word && word != "RssAnon:") {
    }
    double kib = 0;
    status >> kib;
    return kib * 1024;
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

void settle(bench::UctWorker& worker) {
    for (const double end = bench::now() + 0.1; bench::now() < end;) {
        worker.progress();
    }
}

}  // namespace

int main(int argc, char** argv) try {
    if (argc != 3) {
        std::fputs("usage: footprint TRANSPORT DEVICE\n", stderr);
        return 2;
    }
    bench::UctWorker worker(argv[1], argv[2]);
    std::vector<uct_ep_h> endpoints(50'000);

    const double at_start = resident_bytes();
    uct_iface_h interface = worker.open_interface();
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
} catch (const std::exception& error) {
    std::fprintf(stderr, "footprint: %s\n", error.what());
    return EXIT_FAILURE;
}
