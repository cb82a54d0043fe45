#include "fabric.hpp"

#include <sched.h>
#include <sys/shm.h>
#include <unistd.h>

#include <bit>
#include <chrono>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>

namespace test_device {
namespace {

constexpr std::uint32_t queue_numbers = 1 << 16;
constexpr std::uint32_t first_number = 0x100;

/// Maps queue pair numbers to System V segments, which vanish with their last user however it
/// ends. An entry is the segment's id plus one.
struct Directory {
    std::atomic<std::uint32_t> next;
    std::array<std::atomic<int>, queue_numbers> entries;
};

void* attach(int segment) {
    void* memory = shmat(segment, nullptr, 0);
    return memory == reinterpret_cast<void*>(-1) ? nullptr : memory;
}

Directory& directory() {
    static Directory* const shared = [] {
        const auto key = static_cast<key_t>(0x7e570000 + getuid());
        void* memory = attach(shmget(key, sizeof(Directory), IPC_CREAT | 0600));
        if (memory == nullptr) {
            std::perror("test device: no System V shared memory");
            std::_Exit(EXIT_FAILURE);
        }
        return static_cast<Directory*>(memory);
    }();
    return *shared;
}

bool has_living_owner(int entry) {
    shmid_ds status{};
    return entry != 0 && shmctl(entry - 1, IPC_STAT, &status) == 0 && kill(status.shm_cpid, 0) == 0;
}

bool take_number(std::uint32_t number, int segment) {
    std::atomic<int>& entry = directory().entries[number];
    int old = entry;
    return number >= first_number && !has_living_owner(old) &&
           entry.compare_exchange_strong(old, segment + 1);
}

}  // namespace

void EventSocket::post_event() const {
    static const int sender = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    sendto(sender, &cookie, sizeof cookie, MSG_NOSIGNAL,
           reinterpret_cast<const sockaddr*>(&address), address_size);
}

void notify(std::atomic<Armed>& armed, const EventSocket& event_socket, bool solicited) {
    const Armed wanted = armed;
    if ((wanted == Armed::any || (wanted == Armed::solicited && solicited)) &&
        armed.exchange(Armed::no) != Armed::no) {
        event_socket.post_event();
    }
}

void gather(std::byte* to, std::span<const ibv_sge> entries) {
    for (const ibv_sge& entry : entries) {
        if (entry.length != 0) {
            std::memcpy(to, reinterpret_cast<const void*>(entry.addr), entry.length);
            to += entry.length;
        }
    }
}

void Mailbox::Detach::operator()(Mailbox* mailbox) const {
    shmdt(mailbox);
}

Mailbox::Ref Mailbox::create(std::uint32_t receives, std::uint32_t lowest) {
    const std::uint32_t cells = std::bit_ceil(receives);
    const int segment = shmget(IPC_PRIVATE, sizeof(Mailbox) + cells * (sizeof(Cell) + largest_mtu),
                               SHM_NORESERVE | 0600);
    void* memory = attach(segment);
    // Linux lets others attach to a removed segment.
    shmctl(segment, IPC_RMID, nullptr);
    if (memory == nullptr) {
        return nullptr;
    }
    Ref mailbox(new (memory) Mailbox);
    mailbox->cells_ = cells;
    mailbox->segment_ = segment;
    for (std::uint32_t attempt = 0; attempt < queue_numbers; ++attempt) {
        mailbox->number = (lowest != 0 ? lowest + attempt : directory().next++) % queue_numbers;
        if (take_number(mailbox->number, segment)) {
            return mailbox;
        }
    }
    return nullptr;
}

Mailbox::Ref Mailbox::find(std::uint32_t number) {
    const int entry = number < queue_numbers ? directory().entries[number].load() : 0;
    return Ref(entry == 0 ? nullptr : static_cast<Mailbox*>(attach(entry - 1)));
}

void Mailbox::close() {
    directory().entries[number] = 0;
}

bool Mailbox::is_current() const {
    return directory().entries[number].load(std::memory_order_relaxed) == segment_ + 1;
}

Mailbox::Cell& Mailbox::cell(std::uint32_t position) {
    return reinterpret_cast<Cell*>(this + 1)[position & (cells_ - 1)];
}

std::byte* Mailbox::payload(std::uint32_t position, std::size_t size) {
    if (size <= sizeof(Cell::small)) {
        return cell(position).small.data();
    }
    auto* bulk = reinterpret_cast<std::byte*>(&cell(0) + cells_);
    return bulk + (position & (cells_ - 1)) * largest_mtu;
}

bool Mailbox::deliver(const Envelope& envelope, const Gids& gids, std::span<const ibv_sge> entries,
                      std::uint32_t& known_posted) {
    std::uint32_t position = claimed_.load(std::memory_order_relaxed);
    const auto has_room = [&] { return static_cast<std::int32_t>(known_posted - position) > 0; };
    do {
        if (!has_room()) {
            known_posted = posted.load(std::memory_order_acquire);
            if (!has_room()) {
                return false;
            }
        }
    } while (!claimed_.compare_exchange_weak(position, position + 1));

    Cell& target = cell(position);
    gather(payload(position, envelope.size), entries);
    if (envelope.global) {
        target.gids = gids;
    }
    target.envelope = envelope;
    target.stamp.store(position + 1, std::memory_order_release);
    return true;
}

Mailbox::Cell* Mailbox::peek(std::uint32_t position) {
    Cell& next = cell(position);
    return next.stamp.load(std::memory_order_acquire) == position + 1 ? &next : nullptr;
}

void Mailbox::arm(Armed wanted, std::uint32_t position) {
    armed = std::max(armed.load(), wanted);
    // A sender reads `armed` after it claims, so waiting here saves a fence on every send.
    // The limit is for a sender that was killed in between.
    const auto limit = std::chrono::steady_clock::now() + std::chrono::seconds(1);
    for (const std::uint32_t end = claimed_; position != end; ++position) {
        while (peek(position) == nullptr && std::chrono::steady_clock::now() < limit) {
            sched_yield();
        }
    }
}

std::uint32_t Mailbox::withdraw_receives() {
    accepting = false;
    // Claiming every posted cell also invalidates each sender's cached count of them.
    const std::uint32_t end = posted;
    claimed_ = end;
    return end;
}

}  // namespace test_device
