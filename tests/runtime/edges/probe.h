// Runs a table of cases and prints a line for each: its source, then the values of its terms.
// A case that crashes, hangs or ruins the context says so, and the program starts again after it.
//
//   ./program [SITUATION [RECORDING]]
#pragma once

#include <cuda.h>
#include <cuda_runtime.h>
#include <signal.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <string>

// A program defines these. `tear_down` says whether the process can take another case.
void cases();
void set_up();
bool tear_down();

std::string situation;  // how the program was asked to run its cases
std::string heading;    // goes before the source of a case, to tell the turns of a loop apart
std::string recorded;   // the line that the GPU printed for this case, if that was given
cudaError_t last_shown;

struct Term {
  Term(cudaError_t error) : text(error ? cudaGetErrorName(error) + 9 : "ok") {
    if (error && error != cudaErrorNotReady) last_shown = error;
  }
  Term(CUresult result) : text("CUresult " + std::to_string(int(result))) {}
  Term(const char* words) : text(words ? words : "null") {}
  Term(char* words) : Term(static_cast<const char*>(words)) {}
  Term(std::string words) : text(words) {}
  Term(double number) : text(32, 0) { text.resize(snprintf(&text[0], 32, "%g", number)); }
  Term(float number) : Term(double(number)) {}
  template <class T> Term(T* pointer) : text(pointer ? "set" : "null") {}
  template <class T> Term(T number) : text(std::to_string((long long)number)) {}

  std::string text;
};

void show(std::initializer_list<Term> terms) {
  for (const Term& term : terms) printf(" %s", term.text.c_str());
}

namespace runner {

char** arguments;
int first, number;
std::ifstream recording;

void start_again() {
  puts("");
  setenv("PROBE_FIRST", std::to_string(number).c_str(), 1);
  execv(arguments[0], arguments);
}

void on_signal(int signal) {
  show({signal == SIGALRM ? "HANGS" : "CRASHES"});
  start_again();
}

bool begin(const char* source) {
  std::getline(recording, recorded);
  if (number++ < first) return false;
  printf("%s%s ->", heading.c_str(), source);
  alarm(recording.is_open() ? 120 : 8);
  set_up();
  last_shown = cudaSuccess;
  return true;
}

void end(bool is_last_of_process) {
  if (cudaError_t kept = cudaGetLastError(); kept != last_shown) show({"| last error", kept});
  if (!tear_down() || is_last_of_process) start_again();
  puts("");
}

}  // namespace runner

#define PROBE_AS(source, is_last_of_process, ...) \
  if (runner::begin(source)) show({__VA_ARGS__}), runner::end(is_last_of_process);
// The terms are evaluated from left to right.
#define PROBE(...) PROBE_AS(#__VA_ARGS__, false, __VA_ARGS__)
// For a case that changes the process for good.
#define PROBE_AND_RESTART(...) PROBE_AS(#__VA_ARGS__, true, __VA_ARGS__)

int main(int count, char** arguments) {
  setvbuf(stdout, nullptr, _IONBF, 0);
  runner::arguments = arguments;
  if (count > 1) situation = arguments[1];
  if (count > 2) runner::recording.open(arguments[2]);
  if (const char* first = getenv("PROBE_FIRST")) runner::first = atoi(first);
  struct sigaction action = {};
  action.sa_handler = runner::on_signal;
  action.sa_flags = SA_NODEFER;
  sigset_t none = {};
  sigprocmask(SIG_SETMASK, &none, nullptr);
  for (int signal : {SIGSEGV, SIGBUS, SIGFPE, SIGABRT, SIGALRM}) sigaction(signal, &action, nullptr);
  cases();
}
