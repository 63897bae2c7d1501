#include "instructions.h"

#include <stdint.h>
#include <string.h>
#include <sys/auxv.h>

#include <string>

#include "../support/report.h"

#ifdef __x86_64__
#include <cpuid.h>
#endif

namespace anywarp::cpu {
namespace {

#ifdef __x86_64__

enum Register { kEax, kEbx, kEcx, kEdx };
// The registers that the operating system must save, as bits of XCR0.
enum State : uint32_t { kNone = 0, kAvx = 0x6, kAvx512 = 0xe6, kApx = 0x80000 };

struct Feature {
  const char* name;
  uint32_t leaf, subleaf;
  Register place;
  unsigned bit;
  State state;
};

constexpr uint32_t kExtended = 0x80000001, kAvx10 = 0x24;

// `anywarp/targets/processors.py` has the same names.
constexpr Feature kFeatures[] = {
    {"sse3", 1, 0, kEcx, 0, kNone},           {"ssse3", 1, 0, kEcx, 9, kNone},
    {"fma", 1, 0, kEcx, 12, kAvx},            {"cx16", 1, 0, kEcx, 13, kNone},
    {"sse4.1", 1, 0, kEcx, 19, kNone},        {"sse4.2", 1, 0, kEcx, 20, kNone},
    {"movbe", 1, 0, kEcx, 22, kNone},         {"popcnt", 1, 0, kEcx, 23, kNone},
    {"avx", 1, 0, kEcx, 28, kAvx},            {"f16c", 1, 0, kEcx, 29, kAvx},
    {"bmi", 7, 0, kEbx, 3, kNone},            {"avx2", 7, 0, kEbx, 5, kAvx},
    {"bmi2", 7, 0, kEbx, 8, kNone},           {"avx512f", 7, 0, kEbx, 16, kAvx512},
    {"avx512dq", 7, 0, kEbx, 17, kAvx512},    {"avx512ifma", 7, 0, kEbx, 21, kAvx512},
    {"avx512cd", 7, 0, kEbx, 28, kAvx512},    {"avx512bw", 7, 0, kEbx, 30, kAvx512},
    {"avx512vl", 7, 0, kEbx, 31, kAvx512},    {"avx512vbmi", 7, 0, kEcx, 1, kAvx512},
    {"avx512vbmi2", 7, 0, kEcx, 6, kAvx512},  {"gfni", 7, 0, kEcx, 8, kNone},
    {"avx512vnni", 7, 0, kEcx, 11, kAvx512},  {"avx512bitalg", 7, 0, kEcx, 12, kAvx512},
    {"avx512fp16", 7, 0, kEdx, 23, kAvx512},  {"avx512vpopcntdq", 7, 0, kEcx, 14, kAvx512},
    {"avxvnni", 7, 1, kEax, 4, kAvx},         {"avx512bf16", 7, 1, kEax, 5, kAvx512},
    {"avxifma", 7, 1, kEax, 23, kAvx},        {"avxvnniint8", 7, 1, kEdx, 4, kAvx},
    {"avxneconvert", 7, 1, kEdx, 5, kAvx},    {"avx10.2", 7, 1, kEdx, 19, kAvx512},
    {"egpr", 7, 1, kEdx, 21, kApx},           {"sahf", kExtended, 0, kEcx, 0, kNone},
    {"lzcnt", kExtended, 0, kEcx, 5, kNone},  {"sse4a", kExtended, 0, kEcx, 6, kNone},
    {"xop", kExtended, 0, kEcx, 11, kAvx},    {"fma4", kExtended, 0, kEcx, 16, kAvx},
    {"tbm", kExtended, 0, kEcx, 21, kNone},
};

uint32_t identify(uint32_t leaf, uint32_t subleaf, Register place) {
  uint32_t r[4] = {};
  __get_cpuid_count(leaf, subleaf, &r[kEax], &r[kEbx], &r[kEcx], &r[kEdx]);
  return r[place];
}

uint32_t saved_state() {
  constexpr unsigned kSystemUsesXsave = 27;
  uint32_t low = 0, high;
  if (identify(1, 0, kEcx) >> kSystemUsesXsave & 1)
    __asm__("xgetbv" : "=a"(low), "=d"(high) : "c"(0));
  return low;
}

bool has(const Feature& feature) {
  if (!(identify(feature.leaf, feature.subleaf, feature.place) >> feature.bit & 1)) return false;
  if (!strcmp(feature.name, "avx10.2") && (identify(kAvx10, 0, kEbx) & 0xff) < 2) return false;
  return (saved_state() & feature.state) == feature.state;
}

// Asked once, since a virtual machine takes microseconds over each question.
const std::string& absent_features() {
  static const std::string* absent = [] {
    auto* names = new std::string(" ");
    for (const Feature& feature : kFeatures)
      if (!has(feature)) names->append(feature.name).append(" ");
    return names;
  }();
  return *absent;
}

bool lacks(const std::string& name) {
  return absent_features().find(" " + name + " ") != std::string::npos;
}

const char* best_baseline() {
  if (lacks("sse4.2") || lacks("popcnt")) return "x86-64";
  if (lacks("avx2") || lacks("fma") || lacks("bmi2")) return "x86-64-v2";
  return lacks("avx512bw") || lacks("avx512vl") ? "x86-64-v3" : "x86-64-v4";
}

std::string identity() { return std::to_string(identify(1, 0, kEax)) + absent_features(); }

#else

std::string identity() {
  return std::to_string(getauxval(AT_HWCAP)) + " " + std::to_string(getauxval(AT_HWCAP2));
}

bool lacks(const std::string&) { return false; }
const char* best_baseline() { return "native"; }

#endif

}  // namespace

uint64_t processor_signature() {
  static const uint64_t signature = std::hash<std::string>()(identity());
  return signature;
}

bool can_run_instructions(const char* needs) {
  int name_length = strcspn(needs, " ");
  std::string missing;
  for (const char* word = needs + name_length; *word == ' ';) {
    std::string name(word + 1, strcspn(word + 1, " "));
    word += 1 + name.size();
    if (lacks(name)) missing += (missing.empty() ? "" : ", ") + name;
  }
  if (missing.empty()) return true;
  report_error("the device code in this program was built for the processor `%.*s`, and needs "
               "instructions that this one lacks: %s",
               name_length, needs, missing.c_str());
  report_help("build it on this machine, or anywhere with --processor %s", best_baseline());
  return false;
}

}  // namespace anywarp::cpu
