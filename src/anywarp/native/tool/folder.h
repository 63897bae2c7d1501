// Writing to the run's folder. If that fails, the command is told and the process ends.
#pragma once

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include <string>

namespace anywarp::tool {

struct Folder {
  const char* path;

  // A start for the paths of this process's files. They sort in the order in which they were made.
  std::string new_stem() const {
    timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    char name[64];
    snprintf(name, sizeof name, "/%012lld%09ld-%d", (long long)now.tv_sec, now.tv_nsec, getpid());
    return path + std::string(name);
  }

  int open_to_append(const std::string& file_path) const {
    int file = open(file_path.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
    if (file < 0) give_up(errno);
    return file;
  }

  void write_all(int file, const void* data, size_t bytes) const {
    for (size_t done = 0; done < bytes;) {
      ssize_t written = write(file, static_cast<const char*>(data) + done, bytes - done);
      if (written >= 0)
        done += written;
      else if (errno != EINTR)
        give_up(errno);
    }
  }

 private:
  // Renaming takes no room, so it can tell the command why even when the disk is full.
  [[noreturn]] void give_up(int cause) const {
    std::string folder = path;
    rename((folder + "/intact").c_str(), (folder + "/error-" + std::to_string(cause)).c_str());
    fprintf(stderr, "anywarp: error: cannot write the trace: %s\n", strerror(cause));
    _exit(2);
  }
};

}  // namespace anywarp::tool
