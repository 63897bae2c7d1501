// A stand-in for libamdhip64.so. It loads code objects and runs streams, but no kernels.
//
// STAND_IN_GPUS lists the architectures, with commas. STAND_IN_REFUSES names a call that fails.
// It aborts on a handle or an address that is not live, or on a thread that has the wrong GPU.
#include "hip_stand_in.h"

#include <elf.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <chrono>
#include <condition_variable>
#include <deque>
#include <functional>
#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <sstream>
#include <string_view>
#include <thread>
#include <vector>

extern "C" {
Execute stand_in_execute;
}

namespace {

enum { kInvalidValue = 1, kNoMemory = 2, kNoDevice = 100, kInvalidImage = 200, kNotFound = 500 };
enum { kNotReady = 600, kAlreadyRegistered = 712 };
using Clock = std::chrono::steady_clock;
using Lock = std::unique_lock<std::mutex>;

struct Record {
  bool is_done = false;
  Clock::time_point time;
};
struct Event {
  bool is_timed;
  std::shared_ptr<Record> last;
};
struct Work {
  std::function<void()> run;
  std::shared_ptr<Record> after, record;
};
using Stream = std::deque<Work>;

struct Module;
struct Function {
  std::string name;
  Module* module;
  const uint32_t* descriptor;
  unsigned parameter_bytes, max_threads;
};
struct Module {
  std::string_view file;
  char* memory;
  std::map<std::string, Elf64_Sym> symbols;
  std::list<Function> functions;
};

struct State {
  std::mutex mutex;
  std::condition_variable changed;
  std::vector<std::string> gpus;
  std::list<Stream> streams{1};
  std::set<const void*> live;
  std::map<const char*, size_t> reachable;  // by the GPU, so that a copy need not be staged
  int opened = 0, fault = 0;
  unsigned stack_bytes = 1024;
}& state = *new State;
thread_local int current_gpu;

void require(bool holds, const char* what) {
  if (holds) return;
  fprintf(stderr, "stand-in: %s\n", what);
  abort();
}

bool refuses(const char* call) {
  const char* name = getenv("STAND_IN_REFUSES");
  return name && !strcmp(name, call);
}

template <class T> T* keep(T* handle) {
  Lock lock(state.mutex);
  require(current_gpu == state.opened, "this thread has not chosen the GPU");
  state.live.insert(handle);
  return handle;
}

template <class T> T& use(T* handle, bool for_the_last_time = false) {
  Lock lock(state.mutex);
  require(state.live.count(handle), "a handle or an address is not live");
  if (for_the_last_time) state.live.erase(handle), state.reachable.erase((const char*)handle);
  return *handle;
}

// The newest stream goes first, so work that is not made to wait for older streams overtakes them.
void serve() {
  Lock lock(state.mutex);
  for (;;) {
    Stream* next = nullptr;
    for (Stream& stream : state.streams)
      if (!stream.empty() && (!stream.front().after || stream.front().after->is_done)) next = &stream;
    if (!next) {
      state.changed.wait(lock);
      continue;
    }
    Work work = next->front();
    lock.unlock();
    std::this_thread::sleep_for(std::chrono::microseconds(200));
    if (work.run) work.run();
    lock.lock();
    next->pop_front();
    *work.record = {true, Clock::now()};
    state.changed.notify_all();
  }
}

std::shared_ptr<Record> submit(Stream* stream, std::function<void()> run,
                               std::shared_ptr<Record> after = nullptr) {
  Stream& queue = stream ? use(stream) : state.streams.front();
  Lock lock(state.mutex);
  queue.push_back({run, after, std::make_shared<Record>()});
  state.changed.notify_all();
  return queue.back().record;
}

int await(std::shared_ptr<Record> record) {
  Lock lock(state.mutex);
  state.changed.wait(lock, [&] { return !record || record->is_done; });
  return state.fault;
}

bool is_reachable(const void* pointer) {
  Lock lock(state.mutex);
  auto after = state.reachable.upper_bound((const char*)pointer);
  return after != state.reachable.begin() && (--after, pointer < after->first + after->second);
}

int allocate(void** pointer, size_t bytes) {
  if (bytes > 1 << 30 || posix_memalign(pointer, 256, bytes)) return kNoMemory;
  keep((char*)memset(*pointer, 0xcd, bytes));
  Lock lock(state.mutex);
  state.reachable[(char*)*pointer] = bytes;
  return 0;
}

int release(void* pointer) {
  if (pointer) free(&use((char*)pointer, true));
  return 0;
}

template <class T> int fill(T* to, T value, size_t count, Stream* stream) {
  submit(stream, [=] { std::fill_n(to, count, value); });
  return 0;
}

// The first number after `key` in a kernel's MessagePack metadata.
unsigned number_after(std::string_view text, std::string_view key) {
  auto* at = (const unsigned char*)&text[text.find(key) + key.size()];
  return at[0] == 0xcd ? at[1] << 8 | at[2] : at[0] == 0xcc ? at[1] : at[0];
}

void* find_global(const void* module, const char* name) {
  auto& loaded = *(const Module*)module;
  auto found = loaded.symbols.find(name);
  return found == loaded.symbols.end() ? nullptr : loaded.memory + found->second.st_value;
}

int launch(Function* function, Dispatch dispatch, Stream* stream, void** parameters) {
  use(function->module);
  if (dispatch.block[0] * dispatch.block[1] * dispatch.block[2] > function->max_threads)
    return kInvalidValue;
  dispatch.name = function->name.c_str();
  dispatch.file = function->module->file.data();
  dispatch.descriptor = function->descriptor;
  dispatch.stack_bytes = state.stack_bytes;
  dispatch.parameter_bytes = function->parameter_bytes;
  dispatch.module = function->module;
  dispatch.find_global = find_global;
  submit(stream, [=, copy = std::string((char*)*parameters, dispatch.parameter_bytes)]() mutable {
    dispatch.parameters = copy.data();
    int fault = state.fault || !stand_in_execute ? state.fault : stand_in_execute(&dispatch);
    Lock lock(state.mutex);
    state.fault = fault;
  });
  return 0;
}

}  // namespace

extern "C" {

int hipInit(unsigned) {
  static std::once_flag once;
  std::call_once(once, [] {
    std::istringstream list(getenv("STAND_IN_GPUS") ?: "");
    for (std::string name; getline(list, name, ',');) state.gpus.push_back(name);
    std::thread(serve).detach();
  });
  return state.gpus.empty() ? kNoDevice : 0;
}
int hipGetDeviceCount(int* count) { return *count = state.gpus.size(), 0; }
int hipSetDevice(int gpu) { return state.opened = current_gpu = gpu, 0; }

int hipGetDevicePropertiesR0600(char* properties, int gpu) {
  memset(properties, 0, 1472);
  sprintf(properties, "Stand-in %d", gpu);
  strcpy(properties + 1160, state.gpus.at(gpu).c_str());
  return 0;
}

int hipDeviceGetAttribute(int* value, int attribute, int) {
  static const std::map<int, int> known = {{5, 2000000}, {23, 9},     {57, 2048},     {61, 4},
                                           {63, 2},      {73, 0},     {74, 65536},    {10002, 65536},
                                           {71, 65536},  {19, 4 << 20}, {10017, 100000}};
  return known.count(attribute) ? *value = known.at(attribute), 0 : kInvalidValue;
}

int hipDeviceSetLimit(int limit, size_t value) {
  return limit == 0 ? state.stack_bytes = value, 0 : kInvalidValue;
}

int hipDeviceReset() {
  Lock lock(state.mutex);
  state.live.clear();
  state.reachable.clear();
  state.stack_bytes = 1024;
  return state.fault = 0;
}

int hipMemGetInfo(size_t* available, size_t* total) { return *available = *total = 1 << 30, 0; }
int hipMalloc(void** pointer, size_t bytes) { return allocate(pointer, bytes); }
int hipMallocManaged(void** pointer, size_t bytes, unsigned) { return allocate(pointer, bytes); }
int hipHostMalloc(void** pointer, size_t bytes, unsigned) {
  return refuses(__func__) ? kNoMemory : allocate(pointer, bytes);
}
int hipFree(void* pointer) { return release(pointer); }
int hipHostFree(void* pointer) { return release(pointer); }

int hipHostRegister(char* pointer, size_t bytes, unsigned) {
  if (is_reachable(pointer)) return kAlreadyRegistered;
  keep(pointer);
  Lock lock(state.mutex);
  return state.reachable[pointer] = bytes, 0;
}
int hipHostUnregister(char* pointer) { return use(pointer, true), 0; }
int hipHostGetDevicePointer(void** on_device, void* pointer, unsigned) {
  return is_reachable(pointer) ? *on_device = pointer, 0 : kInvalidValue;
}

int hipMemcpy2DAsync(char* to, size_t to_pitch, const char* from, size_t from_pitch, size_t width,
                     size_t height, int direction, Stream* stream) {
  if (direction != 4 || width > to_pitch || width > from_pitch) return kInvalidValue;
  auto record = submit(stream, [=] {
    for (size_t row = 0; row < height; ++row) memmove(to + row * to_pitch, from + row * from_pitch, width);
  });
  return is_reachable(to) && is_reachable(from) ? 0 : await(record);
}
int hipMemcpyAsync(char* to, const char* from, size_t bytes, int direction, Stream* stream) {
  return hipMemcpy2DAsync(to, bytes, from, bytes, bytes, 1, direction, stream);
}
int hipMemsetD8Async(uint8_t* to, uint8_t value, size_t n, Stream* s) { return fill(to, value, n, s); }
int hipMemsetD16Async(uint16_t* to, uint16_t value, size_t n, Stream* s) { return fill(to, value, n, s); }
int hipMemsetD32Async(int* to, int value, size_t n, Stream* s) { return fill(to, value, n, s); }
int hipMemset2DAsync(char* to, size_t pitch, int value, size_t width, size_t height, Stream* stream) {
  for (size_t row = 0; row < height; ++row) fill(to + row * pitch, char(value), width, stream);
  return 0;
}
int hipMemPrefetchAsync(const void*, size_t, int, Stream* stream) { return submit(stream, {}), 0; }

int hipStreamCreateWithFlags(Stream** stream, unsigned flags) {
  require(flags == 1, "a stream would wait for the null stream");
  Lock lock(state.mutex);
  *stream = &state.streams.emplace_back();
  lock.unlock();
  return keep(*stream), 0;
}
int hipStreamDestroy(Stream* stream) { return use(stream, true), 0; }
int hipStreamSynchronize(Stream* stream) { return await(submit(stream, {})); }
int hipStreamWaitEvent(Stream* stream, Event* event, unsigned) {
  return submit(stream, {}, use(event).last), 0;
}
int hipStreamAddCallback(Stream* stream, void (*call)(Stream*, int, void*), void* argument, unsigned) {
  return submit(stream, [=] { call(stream, state.fault, argument); }), 0;
}

int hipEventCreateWithFlags(Event** event, unsigned flags) {
  return *event = keep(new Event{!(flags & 2), nullptr}), 0;
}
int hipEventDestroy(Event* event) { return delete &use(event, true), 0; }
int hipEventRecord(Event* event, Stream* stream) { return use(event).last = submit(stream, {}), 0; }
int hipEventSynchronize(Event* event) { return await(use(event).last); }
int hipEventQuery(Event* event) {
  auto record = use(event).last;
  Lock lock(state.mutex);
  return record && !record->is_done ? kNotReady : state.fault;
}
int hipEventElapsedTime(float* milliseconds, Event* start, Event* end) {
  require(use(start).is_timed && use(end).is_timed, "an event is not timed");
  *milliseconds = std::chrono::duration<float, std::milli>(end->last->time - start->last->time).count();
  return 0;
}

int hipModuleLoadData(Module** result, const char* file) {
  auto& header = *(const Elf64_Ehdr*)file;
  if (refuses(__func__) || memcmp(file, ELFMAG, SELFMAG) || header.e_machine != EM_AMDGPU ||
      header.e_type != ET_DYN)
    return kInvalidImage;
  auto *first = (const Elf64_Shdr*)(file + header.e_shoff), *last = first + header.e_shnum;
  std::string_view whole(file, (const char*)last - file);
  const std::string& gpu = state.gpus[current_gpu];
  if (whole.find("amdhsa--" + gpu.substr(0, gpu.find(':'))) == whole.npos) return kInvalidImage;

  size_t bytes = 0;
  for (auto* section = first; section < last; ++section)
    bytes = std::max(bytes, section->sh_addr + section->sh_size);
  char* memory = (char*)memset(aligned_alloc(4096, (bytes | 4095) + 1), 0, bytes);
  auto* module = new Module{whole, memory, {}, {}};
  for (auto* section = first; section < last; ++section)
    if (section->sh_flags & SHF_ALLOC && section->sh_type != SHT_NOBITS)
      memcpy(memory + section->sh_addr, file + section->sh_offset, section->sh_size);
  for (auto* section = first; section < last; ++section) {
    const char *start = file + section->sh_offset, *end = start + section->sh_size;
    const char* linked = file + first[section->sh_link].sh_offset;
    if (section->sh_type == SHT_DYNSYM)
      for (auto* symbol = (const Elf64_Sym*)start; (char*)symbol < end; ++symbol)
        module->symbols[linked + symbol->st_name] = *symbol;
    if (section->sh_type == SHT_RELA)
      for (auto* row = (const Elf64_Rela*)start; (char*)row < end; ++row) {
        uint64_t target = ((const Elf64_Sym*)linked)[ELF64_R_SYM(row->r_info)].st_value;
        *(char**)(memory + row->r_offset) = memory + target + row->r_addend;
      }
  }
  return *result = keep(module), 0;
}
int hipModuleUnload(Module* module) { return use(module, true), 0; }

int hipModuleGetGlobal(void** address, size_t* bytes, Module* module, const char* name) {
  if (!(*address = find_global(&use(module), name))) return kNotFound;
  return *bytes = module->symbols[name].st_size, 0;
}

int hipModuleGetFunction(Function** function, Module* module, const char* name) {
  const std::string symbol = name + std::string(".kd");
  auto* descriptor = (const uint32_t*)find_global(&use(module), symbol.c_str());
  if (!descriptor) return kNotFound;
  std::string_view entry = module->file.substr(0, module->file.find(symbol));
  entry = entry.substr(entry.rfind(".args"));
  *function = &module->functions.emplace_back(Function{name, module, descriptor,
      number_after(entry, ".size"), number_after(entry, ".max_flat_workgroup_size")});
  return 0;
}

int hipFuncGetAttribute(int* value, int attribute, Function* function) {
  const unsigned values[] = {function->max_threads, function->descriptor[0], 0, function->descriptor[1], 32};
  return attribute < 5 ? *value = values[attribute], 0 : kInvalidValue;
}

int hipModuleOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, Function* function, int threads,
                                                       size_t shared_bytes) {
  return *blocks = std::min<size_t>(2048 / threads, 65536 / (function->descriptor[0] + shared_bytes ?: 1)), 0;
}

int hipModuleLaunchKernel(Function* function, unsigned gx, unsigned gy, unsigned gz, unsigned bx,
                          unsigned by, unsigned bz, unsigned shared_bytes, Stream* stream,
                          void** parameters, void** extra) {
  require(!extra, "the parameters are given twice");
  return launch(function, {{}, {}, {}, {gx, gy, gz}, {bx, by, bz}, shared_bytes, 0}, stream, parameters);
}

int hipModuleLaunchCooperativeKernel(Function* function, unsigned gx, unsigned gy, unsigned gz,
                                     unsigned bx, unsigned by, unsigned bz, unsigned shared_bytes,
                                     Stream* stream, void** parameters) {
  return launch(function, {{}, {}, {}, {gx, gy, gz}, {bx, by, bz}, shared_bytes, 1}, stream, parameters);
}

}  // extern "C"
