#include "top/ranks.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <filesystem>
#include <fstream>
#include <tuple>

#include "base/descriptor.hpp"
#include "base/parse.hpp"
#include "output.hpp"

namespace ucshim::tool {
namespace {

namespace fs = std::filesystem;
using transport::StatusRecord;

bool is_ours(const struct stat& file) {
    return file.st_uid == geteuid();
}

std::optional<StatusRecord> newest_whole_record(const Descriptor& file) {
    // A record is written in a microsecond, every 50 ms, so a second try as good as never fails.
    constexpr int tries = 3;
    std::optional<StatusRecord> newest;
    for (int count = 0; count < tries && !newest; ++count) {
        transport::StatusFile records{};
        check_errno(pread(file.get(), &records, sizeof records, 0), "read");
        for (const StatusRecord& record : records) {
            if (record.version == StatusRecord::current_version &&
                record.checksum == record.compute_checksum() &&
                record.peer_count <= record.peers.size() &&
                (!newest || record.written_at > newest->written_at)) {
                newest = record;
            }
        }
    }
    return newest;
}

std::optional<std::uint64_t> rank_number(const fs::path& process) {
    std::map<std::string, std::string> environment;
    std::ifstream file(process / "environ");
    for (std::string name, value;
         std::getline(file, name, '=') && std::getline(file, value, '\0');) {
        environment[name] = value;
    }
    // Slurm's comes last, since a launcher inside a batch job hands on its own.
    for (const char* name : {"OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK", "SLURM_PROCID"}) {
        if (const auto number = parse::count(environment[name])) {
            return *number;
        }
    }
    return std::nullopt;
}

/// From "PID (COMMAND) STATE ...", in which the command may hold any byte.
void read_state(const fs::path& process, Rank& rank) {
    std::string line;
    std::getline(std::ifstream(process / "stat"), line, '\0');
    const std::size_t start = line.find('(') + 1;
    const std::size_t end = line.rfind(')');
    rank.command = printable(line.substr(start, end - start));
    rank.is_stopped = end != line.npos && std::tolower(line.at(end + 2)) == 't';
}

/// Fails if the process ends meanwhile, or may not be examined.
void add_process(const fs::path& process, pid_t pid, Snapshot& snapshot) {
    static const std::string wanted = fmt::format("/memfd:{} (deleted)", StatusRecord::file_name);
    Rank rank{.pid = pid};
    for (const fs::directory_entry& link : fs::directory_iterator(process / "fd")) {
        if (std::error_code closed; fs::read_symlink(link, closed).native() != wanted) {
            continue;
        }
        // The number may have been reused since, for a pipe or a terminal.
        const Descriptor file(
            open(link.path().c_str(), O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC), "open");
        struct stat facts {};
        check_errno(fstat(file.get(), &facts), "fstat");
        if (!S_ISREG(facts.st_mode) || !is_ours(facts)) {
            continue;
        }
        if (const auto record = newest_whole_record(file)) {
            rank.interfaces[facts.st_ino] = *record;
        } else {
            ++snapshot.unreadable;
        }
    }
    if (!rank.interfaces.empty()) {
        rank.number = rank_number(process);
        read_state(process, rank);
        snapshot.ranks.push_back(std::move(rank));
    }
}

}  // namespace

const StatusRecord* Snapshot::find(pid_t pid, ino_t interface) const {
    const auto rank = std::ranges::find(ranks, pid, &Rank::pid);
    return rank != ranks.end() && rank->interfaces.contains(interface)
               ? &rank->interfaces.at(interface)
               : nullptr;
}

Snapshot take_snapshot() {
    Snapshot snapshot{.taken_at = Clock::now()};
    for (const fs::directory_entry& process : fs::directory_iterator("/proc")) {
        const auto pid = parse::count(process.path().filename().native());
        if (struct stat facts{};
            pid && stat(process.path().c_str(), &facts) == 0 && is_ours(facts)) {
            std::ignore =
                attempt([&] { add_process(process, static_cast<pid_t>(*pid), snapshot); });
        }
    }
    std::ranges::sort(snapshot.ranks, {},
                      [](const Rank& rank) { return std::pair(rank.number, rank.pid); });
    return snapshot;
}

}  // namespace ucshim::tool
