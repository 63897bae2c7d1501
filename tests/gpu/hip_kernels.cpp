// The host plays the kernels of `hip_client.cu`, over the very code that gives a GPU its services.
#include <dlfcn.h>

#include <algorithm>
#include <cstdio>
#include <cstring>
#include <string>
#include <thread>
#include <vector>

#include "hip_stand_in.h"

struct WaveEnded {};

#define __builtin_amdgcn_workgroup_id_x() 1
#define __builtin_amdgcn_workgroup_id_y() 2
#define __builtin_amdgcn_workgroup_id_z() 3
#define __builtin_amdgcn_workitem_id_x() 4
#define __builtin_amdgcn_workitem_id_y() 5
#define __builtin_amdgcn_workitem_id_z() 6
#define __builtin_amdgcn_endpgm() throw WaveEnded()
#include <native/amd/heap.cpp>
#include <native/amd/services.cpp>

namespace {

// Each thread fills its blocks with its own number, and must find it there again.
void churn(Services* services) {
  std::vector<std::thread> threads;
  for (char number = 1; number <= 4; ++number) {
    threads.emplace_back([=] {
      char* blocks[8] = {};
      size_t sizes[8] = {};
      for (size_t round = 0; round < 20000 + 8; ++round) {
        char*& block = blocks[round % 8];
        size_t& size = sizes[round % 8];
        if (block && size_t(std::count(block, block + size, number)) != size) puts("blocks overlap");
        anywarp_heap_release(services, "a good free", block);
        size = round * 37 % 3000;
        block = round < 20000 ? (char*)anywarp_heap_allocate(services, size) : nullptr;
        if (block) memset(block, number, size);
      }
    });
  }
  for (std::thread& thread : threads) thread.join();
  void* most = anywarp_heap_allocate(services, (4 << 20) - 536);
  printf("all is free again %d, and no more %d\n", !!most, !anywarp_heap_allocate(services, 1000));
}

int play(const Dispatch* d) {
  auto global = [&](const char* name) { return d->find_global(d->module, name); };
  auto* services = (Services*)global("device_anywarp_services");
  const std::string name = d->name + strlen("device_");
  const char* p = d->parameters;
  anywarp_services_enter(services);
  if (name == "store") **(int**)p = *(int*)(p + 8);
  if (name == "churn") churn(services);
  if (name == "echo") {
    printf("%c %g %d in %u bytes, <<<(%u %u %u), (%u %u %u), %u>>>, cooperative %u, stack %u\n", p[0],
           *(double*)(p + 8), *(short*)(p + 20), d->parameter_bytes, d->grid[0], d->grid[1], d->grid[2],
           d->block[0], d->block[1], d->block[2], d->shared_bytes, d->is_cooperative, d->stack_bytes);
  }
  if (name == "add_up") {
    const int* table = (int*)global("device_table");
    **(int**)global("device_anywarp_managed_total") += table[0] + table[1] + table[2];
  }
  for (int line = 0; name == "chatter" && line < *(int*)p; ++line) {
    char text[] = "gone soon";
    const struct {
      int line, precision;
      const char* text;
      double half;
    } packed = {line, 4, text, 0.5};
    anywarp_services_print(services, "%d%% %.*s %g\n", (const char*)&packed);
    text[0] = 0;
  }
  if (name != "fail") return 0;
  if (*(int*)p == 0) anywarp_services_assert(services, "how", "a.cu", 9, "fail");
  if (*(int*)p == 1) anywarp_heap_release(services, "a.cu:3: error: bad free", &services);
  return *(int*)p == 2 ? 700 : 0;
}

}  // namespace

void play_kernels() {
  void* library = dlopen("libamdhip64.so", RTLD_NOW);
  if (auto* execute = library ? (Execute*)dlsym(library, "stand_in_execute") : nullptr) {
    *execute = [](const Dispatch* dispatch) {
      try {
        return play(dispatch);
      } catch (WaveEnded) {
        return 0;
      }
    };
  }
}
