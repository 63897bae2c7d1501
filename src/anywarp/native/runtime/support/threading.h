// Locks, threads and the clock. Plain pthreads: the standard headers are slow to compile, and
// std::mutex goes to sleep at once, which costs more than a small launch does.
#pragma once

#include <pthread.h>
#include <stdint.h>

namespace anywarp {

// If this copy of the runtime is part of a shared library, keeps dlclose from taking it away.
__attribute__((visibility("hidden"))) void pin_own_code();

constexpr uint64_t kMicrosecond = 1000;
constexpr uint64_t kMillisecond = 1000 * kMicrosecond;

uint64_t now_nanoseconds();

// Starts a thread that lasts as long as the process and takes none of the program's signals.
void start_thread(const char* name, void* (*body)(void*), void* argument);

class Mutex {
 public:
  Mutex() = default;
  Mutex(const Mutex&) = delete;

  void lock() {
    if (pthread_mutex_trylock(&handle_) != 0) lock_contended();
  }
  void unlock() { pthread_mutex_unlock(&handle_); }

 private:
  friend class Condition;
  void lock_contended();

  pthread_mutex_t handle_ = PTHREAD_MUTEX_INITIALIZER;
};

class Lock {
 public:
  explicit Lock(Mutex& mutex) : mutex_(mutex) { mutex_.lock(); }
  Lock(const Lock&) = delete;
  ~Lock() { mutex_.unlock(); }

 private:
  Mutex& mutex_;
};

// Lets go of a held mutex for one scope.
class Unlock {
 public:
  explicit Unlock(Mutex& mutex) : mutex_(mutex) { mutex_.unlock(); }
  Unlock(const Unlock&) = delete;
  ~Unlock() { mutex_.lock(); }

 private:
  Mutex& mutex_;
};

class Condition {
 public:
  Condition();
  Condition(const Condition&) = delete;

  void wait(Mutex& mutex) { pthread_cond_wait(&handle_, &mutex.handle_); }
  void wait_at_most(Mutex& mutex, uint64_t nanoseconds);
  void wake_one() { pthread_cond_signal(&handle_); }
  void wake_all() { pthread_cond_broadcast(&handle_); }

 private:
  pthread_cond_t handle_;
};

}  // namespace anywarp
