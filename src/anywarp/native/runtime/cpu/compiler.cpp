#include "compiler.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <string_view>
#include <utility>

#include "../support/report.h"
#include "instructions.h"
#include "kernel_cache.h"
#include "scheduler.h"

namespace anywarp::cpu {
namespace {

constexpr uint64_t kSilentWait = 2000 * kMillisecond;

// The time that one request takes.
class Wait {
 public:
  Wait(const CodeRequest& request, Scheduler& scheduler) : request_(request), scheduler_(scheduler) {}
  ~Wait() { tick(); }

  void until_ready(int socket, short events) {
    for (pollfd wanted = {socket, events, 0}; poll(&wanted, 1, was_idle_ ? 50 : 1) <= 0;) tick();
  }

 private:
  // While earlier work still runs, the clock must go on for it.
  void tick() {
    const uint64_t now = now_nanoseconds();
    if (was_idle_) scheduler_.stop_clock_for(now - last_tick_);
    was_idle_ = scheduler_.is_idle();
    last_tick_ = now;
    if (now - start_ < kSilentWait || std::exchange(has_spoken_, true)) return;
    if (request_.kernel == CodeRequest::kWholeImage)
      fputs("anywarp: compiling the kernels that use function pointers\n", stderr);
    else
      fprintf(stderr, "anywarp: compiling kernel `%.200s`\n",
              SourceName(request_.image.kernel_symbols[request_.kernel]).text());
  }

  const CodeRequest& request_;
  Scheduler& scheduler_;
  const uint64_t start_ = now_nanoseconds();
  uint64_t last_tick_ = start_;
  bool was_idle_ = scheduler_.is_idle(), has_spoken_ = false;
};

// One of ours, unless the program has closed it and the number now stands for another file.
class Descriptor {
 public:
  // It is kept off the standard streams, which the program may have closed.
  void adopt(int file) {
    file_ = fcntl(file, F_DUPFD_CLOEXEC, 3);
    ::close(file);
    fstat(file_, &status_);
  }
  int get() const {
    struct stat now;
    bool is_ours = file_ >= 0 && fstat(file_, &now) == 0 && now.st_dev == status_.st_dev &&
                   now.st_ino == status_.st_ino;
    return is_ours ? file_ : -1;
  }
  void close() {
    if (get() >= 0) ::close(file_);
    file_ = -1;
  }

 private:
  int file_ = -1;
  struct stat status_ = {};
};

struct Answer {
  std::string kind, data;  // the kind is empty if the compiler has gone
};

// The compiler dies when `lifeline_` closes, and a forked child starts one of its own.
class Connection {
 public:
  bool is_open() const { return socket_.get() >= 0 && lifeline_.get() >= 0; }

  // Tries the Python that a tool names, the one that built the image, and then the PATH.
  bool open(const char* python, Wait& wait) {
    for (const char* choice : {static_cast<const char*>(secure_getenv("ANYWARP_PYTHON")), python})
      if (choice && *choice && start({choice, "-P", "-m", "anywarp", "jit-server", nullptr}, wait))
        return true;
    return getuid() == geteuid() && start({"anywarp", "jit-server", nullptr}, wait);
  }

  void close() {
    socket_.close();
    lifeline_.close();
    unread_.clear();
  }

  // Prints the news that comes before the answer, such as that clang is being installed.
  Answer ask(std::string_view line, std::string_view source, Wait& wait) {
    if (!send(line, wait) || !send(source, wait)) return {};
    Answer answer;
    while ((answer = receive(wait)).kind == "news") fputs(answer.data.c_str(), stderr);
    return answer;
  }

 private:
  bool start(std::initializer_list<const char*> words, Wait& wait) {
    close();
    int sockets[2], pipe[2];
    Descriptor their_socket, their_lifeline;
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets) != 0) return false;
    socket_.adopt(sockets[0]);
    their_socket.adopt(sockets[1]);
    if (pipe2(pipe, O_CLOEXEC) == 0) {
      their_lifeline.adopt(pipe[0]);
      lifeline_.adopt(pipe[1]);
    }
    pid_t starter = is_open() ? spawn(words, their_lifeline.get(), their_socket.get()) : 0;
    their_socket.close();
    their_lifeline.close();
    const bool is_ready = starter && receive(wait).kind == "ready";
    // That process has only forked the compiler.
    while (starter && waitpid(starter, nullptr, 0) < 0 && errno == EINTR) {}
    return is_ready;
  }

  static pid_t spawn(std::initializer_list<const char*> words, int input, int output) {
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_adddup2(&files, input, STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&files, output, STDOUT_FILENO);
    posix_spawn_file_actions_addopen(&files, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSIGMASK);
    sigset_t signals;
    sigemptyset(&signals);
    posix_spawnattr_setsigmask(&attributes, &signals);
    sigfillset(&signals);
    posix_spawnattr_setsigdefault(&attributes, &signals);
    pid_t child;
    auto* arguments = const_cast<char* const*>(words.begin());
    int error = posix_spawnp(&child, arguments[0], &files, &attributes, arguments, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&files);
    return error ? 0 : child;
  }

  bool send(std::string_view data, Wait& wait) {
    for (const int socket = socket_.get(); !data.empty();) {
      wait.until_ready(socket, POLLOUT);
      ssize_t sent = ::send(socket, data.data(), data.size(), MSG_NOSIGNAL | MSG_DONTWAIT);
      if (sent < 0 && errno != EINTR && errno != EAGAIN) return false;
      data.remove_prefix(larger<ssize_t>(sent, 0));
    }
    return true;
  }

  // A line with the kind and the length of the data, and then that.
  Answer receive(Wait& wait) {
    for (const int socket = socket_.get();;) {
      const size_t space = unread_.find(' '), end = unread_.find('\n');
      if (end != unread_.npos && space < end) {
        const size_t length = strtoull(&unread_[space], nullptr, 10);
        if (unread_.size() - end > length) {
          Answer answer = {unread_.substr(0, space), unread_.substr(end + 1, length)};
          unread_.erase(0, end + 1 + length);
          return answer;
        }
      }
      char part[4096];
      wait.until_ready(socket, POLLIN);
      ssize_t count = read(socket, part, sizeof part);
      if (count == 0 || (count < 0 && errno != EINTR)) return {};
      unread_.append(part, larger<ssize_t>(count, 0));
    }
  }

  Descriptor socket_, lifeline_;
  std::string unread_;
};

Connection& connection() {
  static Connection only;
  [[maybe_unused]] static int is_set = pthread_atfork(nullptr, nullptr, [] { only.close(); });
  return only;
}

// Blocks that agree in these take the same entry point.
std::pair<unsigned, bool> shape_of(const abi::Dim3* block) {
  if (!block) return {0, false};
  return {block->x & -block->x, block->y != 1 || block->z != 1};
}

}  // namespace

bool obtain_code(const CodeRequest& request, Scheduler& scheduler, std::string& library) {
  Wait wait(request, scheduler);
  const abi::Image& image = request.image;
  const auto [length, has_rows] = shape_of(request.block);
  const unsigned tool = unsigned(request.tool);
  char name[160], line[256];
  snprintf(name, sizeof name, "launch-%.64s-%llx-%u-%d-%u-%d", image.digest,
           static_cast<unsigned long long>(processor_signature()), tool, request.kernel, length,
           has_rows);
  if (read_cached(name, library)) return true;

  snprintf(line, sizeof line, "%s %u %d %u %d %zu\n", name, tool, request.kernel, length, has_rows,
           size_t(image.source_bytes));
  Connection& compiler = connection();
  // The first attempt may meet a compiler that has ended for want of work.
  for (int attempts = compiler.is_open() ? 2 : 1; attempts > 0; --attempts) {
    if (!compiler.is_open() && !compiler.open(image.python, wait)) {
      compiler.close();
      report_error("this program compiles its kernels as it runs, and cannot start anywarp for that");
      report_help("neither `%s -m anywarp` nor `anywarp` runs: install anywarp and put it on the "
                  "PATH, or build the program without --jit", image.python);
      return false;
    }
    Answer answer = compiler.ask(line, {image.source, size_t(image.source_bytes)}, wait);
    if (answer.kind == "library") return library = std::move(answer.data), true;
    if (answer.kind == "error") return report_text("%s", answer.data.c_str()), false;
    compiler.close();
  }
  report_error("the compiler ended without an answer");
  report_help("it may have been killed, or have run out of memory");
  return false;
}

}  // namespace anywarp::cpu
