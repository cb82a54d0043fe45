// Answers to what UCX asks about a device besides plain verbs: files, and vendors' extensions.

#include <dlfcn.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <string_view>

#include "options.hpp"

namespace {

using test_device::Options;

/// The device's node is a character device like /dev/null.
const char* redirect(const char* path) {
    const bool is_node = path != nullptr &&
                         std::string_view(path).starts_with("/dev/infiniband/test") &&
                         !Options::from_environment().hidden;
    return is_node ? "/dev/null" : path;
}

int open_line(const std::string& line) {
    const int file = memfd_create("sysfs", MFD_CLOEXEC);
    dprintf(file, "%s\n", line.c_str());
    lseek(file, 0, SEEK_SET);
    return file;
}

/// A descriptor for a file of sysfs that the options decide, or -1 if `path` is none.
int open_attribute(const char* path) {
    if (std::string_view(path) == "/sys/devices/system/cpu/modalias") {
        const std::string cpu = Options::from_environment().cpu;
        return cpu.empty() ? -1 : open_line("cpu:type:x86," + cpu + ":feature:,0000");
    }
    unsigned device = 0;
    unsigned index = 0;
    char kind[6] = {};
    if (std::sscanf(path, "/sys/class/infiniband/test%u/ports/1/gid_attrs/%5[a-z]/%u", &device,
                    kind, &index) != 3) {
        return -1;
    }
    const auto table = Options::from_environment().gid_table(device);
    if (index >= table.size()) {
        return -1;
    }
    const char* type = table[index].roce_v2 ? "RoCE v2" : "IB/RoCE v1";
    return open_line(std::string_view(kind) == "types" ? type : table[index].interface);
}

template <class Function>
Function* next(const char* name) {
    return reinterpret_cast<Function*>(dlsym(RTLD_NEXT, name));
}

}  // namespace

// Assembler names keep these apart from libc's own declarations and fortified wrappers.
extern "C" {

int device_stat(const char* path, void* status) asm("stat");
int device_stat(const char* path, void* status) {
    static auto* const real = next<int(const char*, void*)>("stat");
    return real(redirect(path), status);
}

// Programs built against glibc before 2.33 call this in place of stat.
int __xstat(int, const char* path, void* status) {
    return device_stat(path, status);
}

int device_access(const char* path, int mode) asm("access");
int device_access(const char* path, int mode) {
    static auto* const real = next<int(const char*, int)>("access");
    return real(redirect(path), mode);
}

int device_open(const char* path, int flags, mode_t mode) asm("open");
int device_open(const char* path, int flags, mode_t mode) {
    static auto* const real = next<int(const char*, int, ...)>("open");
    const int file = open_attribute(path);
    return file >= 0 ? file : real(path, flags, mode);
}

int device_open64(const char* path, int flags, mode_t mode) asm("open64");
int device_open64(const char* path, int flags, mode_t mode) {
    return device_open(path, flags, mode);
}

int ibv_get_async_event(ibv_context*, ibv_async_event*) {
    errno = EAGAIN;
    return -1;
}

int ibv_query_ece(ibv_qp*, ibv_ece*) {
    return errno = EOPNOTSUPP;
}

int ibv_query_port_speed(ibv_context*, std::uint32_t, std::uint64_t*) {
    return errno = EOPNOTSUPP;
}

ibv_mr* ibv_reg_dmabuf_mr(ibv_pd*, std::uint64_t, std::size_t, std::uint64_t, int, int) {
    errno = EOPNOTSUPP;
    return nullptr;
}

// UCX 1.11 and earlier list rc_verbs on every device, and find out here that it cannot run.
ibv_srq* ibv_create_srq(ibv_pd*, ibv_srq_init_attr*) {
    errno = EOPNOTSUPP;
    return nullptr;
}

int efadv_query_device(ibv_context*, void*, std::uint32_t) {
    return EOPNOTSUPP;
}

bool mlx5dv_is_supported(ibv_device*) {
    return false;
}

}  // extern "C"
