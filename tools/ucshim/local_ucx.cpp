// Only a child process loads UCX. Its constructors take over signals, which would undo nohup for
// `run`'s command, and open its log, which is our stdout or a job's file.

#include "local_ucx.hpp"

#include <dlfcn.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include <nlohmann/json.hpp>

#include "base/descriptor.hpp"
#include "commands.hpp"
#include "stock/stock.hpp"
#include "stock/variables.hpp"
#include "transport/udp_offer.hpp"

namespace ucshim::tool {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(LocalUcx, path, version, is_supported, checks_routes,
                                   asks_for_udp, variables)

namespace {

void silence_logs() {
    check_errno(setenv("UCX_LOG_FILE", "stderr", 1), "setenv");
    for (std::FILE* stream : {stdout, stderr}) {
        check_errno(std::freopen("/dev/null", "w", stream) != nullptr ? 0 : -1, "/dev/null");
    }
}

LocalUcx load_ucx() {
    LocalUcx ucx;
    void* library = dlopen("libucp.so.0", RTLD_LAZY | RTLD_LOCAL);
    if (Dl_info place{};
        library != nullptr && dladdr(dlsym(library, "ucp_get_version"), &place) != 0) {
        const stock::Ucx& found = stock::detect();
        ucx.path = place.dli_fname;
        ucx.version = found.version;
        ucx.is_supported = found.support == stock::Support::supported;
        ucx.checks_routes = found.checks_routes();
    }
    ucx.asks_for_udp = transport::udp_offer::is_named();
    for (const char* name : {"UCX_TLS", "UCX_NET_DEVICES"}) {
        ucx.variables[name] = stock::read_variable(name);
    }
    for (const Setting& setting : all_settings()) {
        for (const std::string& name : setting.variables()) {
            ucx.variables[name] = stock::read_variable(name);
        }
    }
    return ucx;
}

/// It keeps clear of the numbers of the standard streams, which our caller may have closed.
Descriptor open_scratch_file() {
    const Descriptor file(memfd_create("ucshim", MFD_CLOEXEC), "memfd_create");
    return {fcntl(file.get(), F_DUPFD_CLOEXEC, STDERR_FILENO + 1), "dup"};
}

LocalUcx load_ucx_in_child() {
    const Descriptor file = open_scratch_file();
    const pid_t child = check_errno(fork(), "fork");
    if (child == 0) {
        const auto written = attempt([&] {
            silence_logs();
            // Unlike JSON text, CBOR carries values that are not UTF-8.
            const auto answer = nlohmann::json::to_cbor(load_ucx());
            check_errno(pwrite(file.get(), answer.data(), answer.size(), 0), "write");
        });
        _exit(written ? status::ok : status::failed);
    }
    waitpid(child, nullptr, 0);  // While SIGCHLD is ignored, it waits but finds no status.

    std::vector<std::uint8_t> answer(check_errno(lseek(file.get(), 0, SEEK_END), "lseek"));
    check_errno(pread(file.get(), answer.data(), answer.size(), 0), "read");
    if (answer.empty()) {
        fail(UCS_ERR_IO_ERROR, "this host's libucp.so.0 fails as it loads; try `ucx_info -v`");
    }
    return nlohmann::json::from_cbor(answer).get<LocalUcx>();
}

}  // namespace

const LocalUcx& local_ucx() {
    static const LocalUcx ucx = load_ucx_in_child();
    return ucx;
}

std::string local_variable(const std::string& name) {
    return local_ucx().variables.at(name);
}

Settings local_settings(Transports transports) {
    auto configuration = Configuration::from_environment({}, &local_variable, transports);
    if (!local_ucx().checks_routes) {
        configuration.drop_default_route_check();
    }
    return configuration.settings();
}

std::string origin_of(const std::string& name) {
    return environment_variable(name).empty() ? name + " in ucx.conf" : name;
}

}  // namespace ucshim::tool
