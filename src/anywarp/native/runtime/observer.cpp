#include "observer.h"

#include <dlfcn.h>
#include <stdlib.h>

#include "support/report.h"

namespace anywarp {

Observer* observer = nullptr;
abi::Instrumentation wanted_tool = abi::Instrumentation::None;
bool runs_serially = false;

void load_observer() {
  static const bool loaded = [] {
    const char* path = secure_getenv("ANYWARP_OBSERVER");
    if (!path || !*path) return false;
    void* library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    void* open = library ? dlsym(library, "anywarp_open_observer") : nullptr;
    if (!open) {
      report_error("cannot load ANYWARP_OBSERVER: %s", dlerror());
      return false;
    }
    observer = reinterpret_cast<Observer* (*)(uint32_t)>(open)(abi::kFormatVersion);
    if (observer)
      wanted_tool = *static_cast<abi::Instrumentation*>(dlsym(library, "anywarp_wanted_tool"));
    runs_serially = wanted_tool == abi::Instrumentation::Checks;
    return true;
  }();
  (void)loaded;
}

}  // namespace anywarp

// Checked builds call these from host code.
extern "C" void __anywarp_calling(const char* function, const char* file, uint32_t line,
                                  uint32_t column) {
  anywarp::load_observer();
  if (anywarp::observer) anywarp::observer->calling({function, file, line, column});
}

extern "C" void __anywarp_reading_width() {
  if (anywarp::observer) anywarp::observer->width_told(true);
}
