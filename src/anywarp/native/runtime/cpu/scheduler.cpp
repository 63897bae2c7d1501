#include "scheduler.h"

#include <utility>

#include "../support/processor.h"
#include "worker.h"

namespace anywarp::cpu {
namespace {

// About what going to sleep and being woken costs.
constexpr uint64_t kSpinTime = 50 * kMicrosecond;
constexpr uint64_t kSpareInterval = kMillisecond;

}  // namespace

void Task::wait() {
  if (!reached()) scheduler_->wait(*this);
}

bool ParallelTask::holds_up_others() const { return scheduler_->starves_beside(*this); }

bool ParallelTask::wants_a_worker() const {
  return !paused_workers_.empty() ||
         (participants_ < pieces_ && has_unclaimed());
}

bool Scheduler::starves_beside(const ParallelTask& task) {
  Lock lock(mutex_);
  if (!idle_workers_.empty()) return false;
  if (!task.paused_workers_.empty()) return true;
  for (const TaskRef& entry : ready_)
    if (entry.get() != &task && static_cast<const ParallelTask&>(*entry).wants_a_worker())
      return true;
  return false;
}

template <void (Scheduler::*body)()> void Scheduler::spawn(const char* name) {
  auto enter = [](void* argument) -> void* {
    auto* self = static_cast<Scheduler*>(argument);
    Lock lock(self->mutex_);
    (self->*body)();
    return nullptr;
  };
  start_thread(name, enter, this);
}

void Scheduler::submit(const TaskRef& task, uint64_t queue, Task* previous, Task* other) {
  ++unfinished_;
  task->scheduler_ = this;
  task->queue_ = queue;
  Lock lock(mutex_);
  for (Task* blocker : {previous, other}) {
    if (!blocker || blocker->reached()) continue;
    blocker->dependents_.push_back(task);
    ++task->blockers_;
  }
  if (task->blockers_ > 0) return;
  start(task);
  recruit();
}

// The host helps only with its own queue: another's kernel may be polling for what it does next.
void Scheduler::wait(Task& task) {
  Lock lock(mutex_);
  // Changes that bring no work belong to other queues, and must not keep the host spinning.
  for (unsigned spins = 0; !task.reached(); ++spins) {
    if (work_once(task.queue_)) {
      recruit();
      spins = 0;
    } else if (spins > 4 || !spin_for_change(&task)) {
      break;
    }
  }
  if (task.reached()) return;
  task.has_sleeper_ = true;
  ++sleeping_hosts_;
  recruit();
  while (!task.reached()) wake_hosts_.wait(mutex_);
  --sleeping_hosts_;
}

void Scheduler::start_threads() {
  has_threads_ = true;
  for (unsigned i = 0; i < worker_count_; ++i) idle_workers_.push_back(new Worker(i));
  for (unsigned i = 1; i < worker_count_; ++i) spawn<&Scheduler::run_eager_thread>("anywarp-work");
  spawn<&Scheduler::run_spare_thread>("anywarp-spare");
}

void Scheduler::start(TaskRef task) {
  if (task->kind_ == Task::Kind::Marker)
    finish(std::move(task));
  else
    publish(std::move(task));
}

// A work list, since a chain of markers can be too long to recurse over.
void Scheduler::finish(TaskRef first) {
  finished_.push_back(std::move(first));
  while (!finished_.empty()) {
    TaskRef task = std::move(finished_.back());
    finished_.pop_back();
    if (task->kind_ == Task::Kind::Marker)
      task->reached_at_ = now_nanoseconds() - stopped_nanoseconds_;
    --unfinished_;
    task->done_.store(true, std::memory_order_release);
    if (task->has_sleeper_) wake_hosts_.wake_all();
    for (TaskRef& dependent : task->dependents_) {
      if (--dependent->blockers_ > 0) continue;
      if (dependent->kind_ == Task::Kind::Marker)
        finished_.push_back(std::move(dependent));
      else
        publish(std::move(dependent));
    }
    task->dependents_.clear();
  }
}

void Scheduler::publish(TaskRef task) {
  if (task->kind_ == Task::Kind::HostCall) {
    if (!has_call_thread_) spawn<&Scheduler::run_call_thread>("anywarp-calls");
    has_call_thread_ = true;
    ready_calls_.push_back(std::move(task));
    wake_caller_.wake_one();
    return;
  }
  if (!has_threads_) start_threads();
  ready_.push_back(std::move(task));
  changes_.fetch_add(1, std::memory_order_relaxed);
}

// The oldest task that a free worker could join.
const TaskRef* Scheduler::find_work(uint64_t queue) const {
  if (idle_workers_.empty()) return nullptr;
  for (const TaskRef& entry : ready_) {
    auto& task = static_cast<const ParallelTask&>(*entry);
    // A host would take its own paused task again at once, ahead of what that waits for.
    if (queue != kAnyQueue && (task.queue_ != queue || !task.paused_workers_.empty())) continue;
    if (task.wants_a_worker()) return &entry;
  }
  return nullptr;
}

bool Scheduler::work_once(uint64_t queue) {
  const TaskRef* found = find_work(queue);
  if (!found) return false;
  TaskRef entry = *found;
  auto& task = static_cast<ParallelTask&>(*entry);
  Worker* worker = idle_workers_.back();
  idle_workers_.pop_back();
  if (!task.paused_workers_.empty()) {
    stand_ins_.push_back(std::exchange(worker, task.paused_workers_.front()));
    task.paused_workers_.erase(task.paused_workers_.begin());
  }
  ++task.participants_;
  // Each thread that joins calls two more, so that nobody pays for waking them all.
  recruit();
  recruit();
  {
    Unlock unlock(mutex_);
    task.work(*worker);
  }
  if (worker->is_paused())
    task.paused_workers_.push_back(std::exchange(worker, take_stand_in()));
  idle_workers_.push_back(worker);
  for (auto it = ready_.begin(); it != ready_.end(); ++it) {
    if (*it != entry) continue;
    ready_.erase(it);
    break;
  }
  --task.participants_;
  if (!task.paused_workers_.empty())
    ready_.push_back(std::move(entry));
  else if (task.participants_ == 0)
    finish(std::move(entry));
  return true;
}

Worker* Scheduler::take_stand_in() {
  if (stand_ins_.empty()) return new Worker(0);
  Worker* worker = stand_ins_.back();
  stand_ins_.pop_back();
  return worker;
}

// Gets one more thread on its way, if there is work for it.
void Scheduler::recruit() {
  if (!find_work(kAnyQueue)) return;
  changes_.fetch_add(1, std::memory_order_relaxed);
  if (spinning_eager_ == 0 && sleeping_eager_ > 0) wake_eager_.wake_one();
  if (sleeping_hosts_ > 0 || spare_is_dormant_) wake_spare_.wake_one();
  spare_is_dormant_ = false;
}

// False if nothing has happened, so that the caller may sleep without missing anything.
bool Scheduler::spin_for_change(const Task* awaited) {
  uint64_t seen = changes_.load(std::memory_order_relaxed);
  auto changed = [&] {
    return changes_.load(std::memory_order_relaxed) != seen || (awaited && awaited->reached());
  };
  {
    Unlock unlock(mutex_);
    for (uint64_t end = now_nanoseconds() + kSpinTime; !changed() && now_nanoseconds() < end;)
      relax_processor();
  }
  return changed();
}

void Scheduler::run_eager_thread() {
  for (;;) {
    if (work_once(kAnyQueue)) continue;
    ++spinning_eager_;
    bool changed = spin_for_change(nullptr);
    --spinning_eager_;
    if (changed) continue;
    ++sleeping_eager_;
    wake_eager_.wait(mutex_);
    --sleeping_eager_;
  }
}

void Scheduler::run_spare_thread() {
  for (;;) {
    uint64_t seen = changes_.load(std::memory_order_relaxed);
    if (sleeping_hosts_ == 0) wake_spare_.wait_at_most(mutex_, kSpareInterval);
    while (work_once(kAnyQueue) || (sleeping_hosts_ > 0 && spin_for_change(nullptr))) {}
    // Only after a quiet interval, or each launch of a series would pay for waking it.
    spare_is_dormant_ = changes_.load(std::memory_order_relaxed) == seen;
    while (spare_is_dormant_) wake_spare_.wait(mutex_);
  }
}

void Scheduler::run_call_thread() {
  for (;;) {
    while (ready_calls_.empty()) wake_caller_.wait(mutex_);
    TaskRef call = std::move(ready_calls_.front());
    ready_calls_.erase(ready_calls_.begin());
    {
      Unlock unlock(mutex_);
      static_cast<HostCall&>(*call).run();
    }
    finish(std::move(call));
    recruit();
  }
}

}  // namespace anywarp::cpu
