// The calls that the GPU device makes. NVIDIA's driver API and HIP have them in much the same form.
#pragma once

#include <string>

#include "../device.h"

namespace anywarp::gpu {

// Both vendors number their results as CUDA's runtime does.
using Status = cudaError_t;

struct StreamHandle;
struct EventHandle;
struct ModuleHandle;
struct FunctionHandle;

// Both vendors number these alike.
enum class FunctionAttribute : int { MaxThreads, SharedBytes, ConstantBytes, PrivateBytes, Registers };
constexpr unsigned kNonBlockingStream = 1, kUntimedEvent = 2, kPortableAndMapped = 3;

struct Driver {
  // Finding a GPU. Its architecture is named as its images are: "sm_90" or "gfx942".
  Status (*count_devices)(int* count);
  std::string (*architecture)(int ordinal);
  // These are about the GPU that was opened. An attribute that the vendor lacks gives false.
  Status (*open)(int ordinal);
  bool (*attribute)(cudaDeviceAttr attribute, int& value);
  void (*identify)(cudaDeviceProp& properties);  // its name and UUID
  int (*steady_kilohertz)();                     // of the counter that `Services` scales, if any
  // Precedes the other calls, which any thread may make.
  void (*enter)();
  // Destroys all that was made, and forgets a fault.
  Status (*reset)();
  Status (*set_limit)(cudaLimit limit, size_t value);

  Status (*memory_info)(size_t* available, size_t* total);
  Status (*allocate)(void** pointer, size_t bytes);
  Status (*allocate_managed)(void** pointer, size_t bytes, unsigned flags);
  // Managed memory that outlasts a reset, and is never released. Null if the vendor has none.
  Status (*allocate_variable)(void** pointer, size_t bytes);
  Status (*allocate_host)(void** pointer, size_t bytes, unsigned flags);
  Status (*release)(void* pointer);
  Status (*release_host)(void* pointer);
  Status (*pin)(void* pointer, size_t bytes, unsigned flags);
  Status (*unpin)(void* pointer);
  // Where kernels find pinned memory. Null if that is always where the host does.
  Status (*find_pinned)(void** on_device, void* pointer, unsigned flags);
  // The allocation or module that holds an address. Null if the driver is not to be asked.
  Status (*find_range)(void** start, size_t* bytes, const void* pointer);

  // The addresses say which side is where.
  Status (*copy)(void* to, const void* from, size_t bytes, StreamHandle*);
  Status (*copy_rows)(Region to, Region from, size_t width, size_t height, StreamHandle*);
  Status (*fill_rows)(Region to, Pattern pattern, size_t width, size_t height, StreamHandle*);
  Status (*prefetch)(const void* pointer, size_t bytes, bool to_device, StreamHandle*);

  Status (*create_stream)(StreamHandle** stream, unsigned flags);
  Status (*destroy_stream)(StreamHandle*);
  Status (*synchronize_stream)(StreamHandle*);
  Status (*wait_for_event)(StreamHandle*, EventHandle*, unsigned flags);
  Status (*add_callback)(StreamHandle*, void (*)(StreamHandle*, Status, void*), void* argument,
                         unsigned flags);
  Status (*create_event)(EventHandle** event, unsigned flags);
  Status (*destroy_event)(EventHandle*);
  Status (*record_event)(EventHandle*, StreamHandle*);
  Status (*query_event)(EventHandle*);
  Status (*synchronize_event)(EventHandle*);
  Status (*elapsed_time)(float* milliseconds, EventHandle* start, EventHandle* end);

  // Fills `log` with the driver's reasons when it fails.
  Status (*load_module)(ModuleHandle** module, const void* code, size_t optimization,
                        std::string& log);
  Status (*unload_module)(ModuleHandle*);
  Status (*find_function)(FunctionHandle** function, ModuleHandle*, const char* name);
  Status (*find_global)(void** address, size_t* bytes, ModuleHandle*, const char* name);
  Status (*function_attribute)(int* value, FunctionAttribute, FunctionHandle*);
  Status (*allow_shared_bytes)(FunctionHandle*, size_t bytes);
  Status (*resident_blocks)(int* blocks, FunctionHandle*, int threads, size_t shared_bytes);
  using Launcher = Status(FunctionHandle*, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned,
                          unsigned shared_bytes, StreamHandle*, void** parameters, void** extra);
  Launcher *launch_plain, *launch_cooperative;  // the second has no `extra`, and so ignores it

  // A kernel has one parameter, which holds all of the program's.
  Status launch(FunctionHandle*, const Launch&, void* parameters, StreamHandle*) const;
};

// A vendor's library. Its functions are found by name, so that nothing of it is needed to build.
class Library {
 public:
  // Tries each file name in turn.
  explicit Library(std::initializer_list<const char*> names);

  template <class Function> void bind(Function*& function, const char* name) {
    function = reinterpret_cast<Function*>(find(name));
  }
  // Empty if the library and all that was asked of it are there.
  const std::string& problem() const { return problem_; }

 private:
  void* find(const char* name);

  void* handle_ = nullptr;
  std::string problem_;
};

// Null, with the reason in `problem`, if the vendor's driver is absent or does not start.
const Driver* load_nvidia_driver(std::string& problem);
const Driver* load_amd_driver(std::string& problem);

}  // namespace anywarp::gpu
