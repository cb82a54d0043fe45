#pragma once

#include <pthread.h>

/// What the background thread asks of Linux's scheduler, so that it can preempt the application.
namespace ucshim::transport {

/// Of the calling thread: 1 to 99 under SCHED_FIFO and SCHED_RR, 100 under SCHED_DEADLINE, else 0.
int realtime_priority();

/// Puts `thread` just above a real-time priority. If that is not allowed, it returns false and does
/// the next best: the thread may use any core, and joins the ordinary ones, for which Linux by
/// default keeps 5% of a core that a real-time thread would fill.
bool raise_above(pthread_t thread, int priority);

/// For the calling thread, unless it is real-time. From Linux 6.12, a thread with a short time
/// slice preempts a computing one as soon as it wakes. Earlier kernels ignore the request, and
/// favour threads that have slept anyway.
void request_short_time_slice();

}  // namespace ucshim::transport
