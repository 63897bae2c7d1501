// Runs a graph of tasks on a pool of threads.
//
// There are N workers, and a thread must hold one to run a task, so that never more than N run.
// N - 1 threads take work eagerly. The last processor is left to the host, which usually
// synchronises next and then takes the last worker itself: that saves waking a thread and being
// woken by it. A spare thread steps in when the host sleeps, or stays away for a millisecond.
#pragma once

#include <atomic>
#include <vector>

#include "../device.h"
#include "../support/threading.h"

namespace anywarp::cpu {

class Scheduler;
class Worker;

// A step of a queue. A plain Task does nothing: it joins two queues, or notes the time.
class Task : public Marker {
 public:
  bool reached() const final { return done_.load(std::memory_order_acquire); }
  void wait() final;
  double milliseconds_since(const Marker& earlier) const final {
    return int64_t(reached_at_ - static_cast<const Task&>(earlier).reached_at_) / 1e6;
  }

 protected:
  enum class Kind { Marker, Parallel, HostCall };

  Kind kind_ = Kind::Marker;
  Scheduler* scheduler_ = nullptr;

 private:
  friend class Scheduler;

  uint64_t queue_ = 0;
  std::vector<std::shared_ptr<Task>> dependents_;
  unsigned blockers_ = 0;
  bool has_sleeper_ = false;
  uint64_t reached_at_ = 0;
  std::atomic<bool> done_{false};
};

using TaskRef = std::shared_ptr<Task>;

// Numbered pieces of work, which any number of workers claim in ascending order.
class ParallelTask : public Task {
 public:
  struct Claim {
    uint64_t first, count;
  };

  explicit ParallelTask(uint64_t pieces) : pieces_(pieces) { kind_ = Kind::Parallel; }

  // Returns when nothing is left to claim, or with the worker paused. It then gets that one again.
  virtual void work(Worker& worker) = 0;
  // Whether another task is ready, and no worker is free for it. Only then may it pause.
  bool holds_up_others() const;

  // Up to `most` pieces, or none.
  Claim claim(uint64_t most) {
    uint64_t first = next_.fetch_add(most, std::memory_order_relaxed);
    return {first, first < pieces_ ? smaller(most, pieces_ - first) : 0};
  }
  bool has_unclaimed() const { return next_.load(std::memory_order_relaxed) < pieces_; }
  uint64_t pieces() const { return pieces_; }

 private:
  friend class Scheduler;

  bool wants_a_worker() const;

  const uint64_t pieces_;
  std::atomic<uint64_t> next_{0};
  unsigned participants_ = 0;
  std::vector<Worker*> paused_workers_;  // the longest paused first
};

// A call of the program's own code. It may block, so it gets a thread that holds no worker.
class HostCall final : public Task {
 public:
  HostCall(void (*function)(void*), void* argument) : function_(function), argument_(argument) {
    kind_ = Kind::HostCall;
  }
  void run() const { function_(argument_); }

 private:
  void (*function_)(void*);
  void* argument_;
};

class Scheduler {
 public:
  explicit Scheduler(unsigned workers) : worker_count_(workers) {}

  unsigned worker_count() const { return worker_count_; }

  // The task starts once `previous` and `other` are done. Either may be null.
  void submit(const TaskRef& task, uint64_t queue, Task* previous, Task* other);
  void wait(Task& task);
  bool starves_beside(const ParallelTask& task);

  bool is_idle() const { return unfinished_ == 0; }
  // Leaves a time in which the device was idle out of the times of later markers.
  void stop_clock_for(uint64_t nanoseconds) { stopped_nanoseconds_ += nanoseconds; }

 private:
  static constexpr uint64_t kAnyQueue = 0;

  // All of these hold the mutex.
  void start_threads();
  void start(TaskRef task);
  void finish(TaskRef task);
  void publish(TaskRef task);
  const TaskRef* find_work(uint64_t queue) const;
  bool work_once(uint64_t queue);
  Worker* take_stand_in();
  void recruit();
  bool spin_for_change(const Task* awaited);
  [[noreturn]] void run_eager_thread();
  [[noreturn]] void run_spare_thread();
  [[noreturn]] void run_call_thread();
  template <void (Scheduler::*body)()> void spawn(const char* name);

  const unsigned worker_count_;
  Mutex mutex_;
  std::vector<Worker*> idle_workers_;
  std::vector<Worker*> stand_ins_;  // each takes the place of a paused worker
  std::vector<TaskRef> ready_, ready_calls_, finished_;
  Condition wake_eager_, wake_spare_, wake_caller_, wake_hosts_;
  unsigned spinning_eager_ = 0, sleeping_eager_ = 0, sleeping_hosts_ = 0;
  bool has_threads_ = false, has_call_thread_ = false, spare_is_dormant_ = false;
  std::atomic<uint64_t> unfinished_{0}, stopped_nanoseconds_{0};
  // Counts the events that may give an idle thread something to do. Spinners watch only this.
  alignas(64) std::atomic<uint64_t> changes_{0};
};

}  // namespace anywarp::cpu
