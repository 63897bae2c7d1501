// What a CPU image and the runtime agree on. `anywarp/compiler/cpu/abi.py` is the compiler's copy.
//
// A CPU image is an ELF shared object that exports `anywarp_image`. A kernel that is compiled at its
// launch comes in a library that exports `anywarp_unit`, and takes its variables from the image.
#pragma once

#include <stdint.h>

namespace anywarp::abi {

// Of all that objects, the runtime and the tools agree on. Any change to that needs a new number.
constexpr uint32_t kFormatVersion = 3;

// What an image calls itself, and what the libraries of its kernels need.
constexpr char kSoname[] = "anywarp-image-0000000000000000";

struct Dim3 {
  uint32_t x, y, z;
};

// How a call of a SIMD entry goes on. All but Start run the lanes in the first table of masks.
enum class Resumption : uint32_t { Start, OnePhase, UntilParked };

// A resident block. It holds all of the block's state, so a worker can put it aside.
struct Block {
  Dim3 index, size, grid;
  uint32_t dynamic_shared_bytes;
  const void* params;    // the packed kernel arguments, aligned to 256 bytes
  char* shared;          // the shared-memory window, aligned to 1024 bytes
  char* dynamic_shared;  // shared + Kernel::dynamic_shared_offset
  char* scratch;         // SIMD only: private arrays and values kept across barriers
  uint64_t* grid_arrivals;  // shared by the blocks of a cooperative launch, else null
  Resumption resumption;
  // Going in, what the barrier that has opened gives. Coming out, the votes for the next one.
  uint32_t votes;
};

// The hidden first argument of every scalar device function.
struct Thread {
  Block* block;
  Dim3 index;
  uint32_t lane;  // in the hardware warp
};

// A place in the user's source. `order` ranks the sites of a function along its control flow.
struct Site {
  const char* file;
  uint32_t line, column, order;
};

enum class Reduction : uint32_t { Add, SignedMin, SignedMax, UnsignedMin, UnsignedMax, And, Or, Xor };

constexpr uint32_t kTileBarrier = 0xffffffff;

// What device code asks of the runtime. The loader fills in the image's table.
struct Services {
  // Both executors call these.
  int32_t (*print)(const char* format, const void* arguments);
  void* (*allocate)(uint64_t bytes);
  void (*release)(void* pointer);
  // Prints the message and returns, so that each failing lane is heard. `trap` follows.
  void (*assertion_failed)(Thread*, const char* text, const char* file, uint32_t line,
                           const char* function);
  // Ends the launch, with cudaErrorAssert after a failed assertion. Does not return.
  void (*trap)(const Site*);
  uint64_t (*nanoseconds)();
  // Whether the pointer is into some thread's arrays or stack.
  uint32_t (*is_private)(const void* pointer);
  // The number of the worker that runs this block, and how many workers there are.
  uint32_t (*processor)();
  uint32_t (*processor_count)();
  // The lanes that `collective` waits for wait at `barrier` instead. Does not return.
  void (*deadlock)(const Block*, const Site* collective, const Site* barrier);

  // A vector leaves these lanes to the scheduler, at one of Entry::points. When the phase is over,
  // the entry returns. `park_at_barrier` takes the operands of `barrier`, with the votes counted.
  void (*park)(uint32_t vector, uint64_t lanes, uint32_t point);
  void (*park_at_barrier)(uint32_t vector, uint64_t lanes, uint32_t point, uint32_t id,
                          uint32_t count, uint32_t votes, uint32_t wait);

  // The hardware primitives, for the threads executor. Masks name lanes of the hardware warp.
  // Lanes meet when they bring the same primitive, `kind` and `members`, from any site.
  // A lane outside its own mask gets zero at once. Nobody waits for a lane that has exited.
  uint64_t (*ballot)(Thread*, const Site*, uint32_t kind, uint64_t members, uint32_t vote);
  // The value brought by lane `source`, or zero if that lane did not take part.
  uint32_t (*permute)(Thread*, const Site*, uint32_t kind, uint64_t members, uint32_t value,
                      uint32_t source);
  // The lanes that brought the same value.
  uint64_t (*match)(Thread*, const Site*, uint32_t kind, uint64_t members, uint64_t value);
  uint32_t (*reduce)(Thread*, const Site*, Reduction kind, uint64_t members, uint32_t value);
  void (*sync)(Thread*, const Site*, uint64_t members);
  // Reconverges: waits until no lane of the warp can run, then the lanes at the site of lowest
  // `order` go on together, lowest lane first. Returns those lanes.
  uint64_t (*active)(Thread*, const Site*);
  // Barrier `id` (0 to 15) opens when `count` threads have come, or with count 0 all live ones.
  // Returns how many of them voted. With `wait` 0 the thread only signals its arrival.
  // With kTileBarrier, each aligned run of `count` threads waits for its own live ones.
  uint32_t (*barrier)(Thread*, const Site*, uint32_t id, uint32_t count, uint32_t vote,
                      uint32_t wait);
  // Returns once no other thread of the block can run, wherever those have stopped.
  void (*implicit_barrier)(Thread*, const Site*);
  // The thread is polling memory: every other thread of the block gets a turn first. A loop with
  // several such `points` stops at only some of them, which are the same for all threads.
  void (*yield)(Thread*, const Site*, uint32_t points);
};

// What parked lanes wait for. After a side exit they wait for nothing, and go on as threads.
enum class Stop : uint32_t { Barrier, NamedBarrier, ImplicitBarrier, Poll, SideExit };

// A value in a vector's record that its code takes to be `base + stride * lane`.
struct AffineSlot {
  int64_t stride;
  uint32_t offset, bytes;
};

// Where parked lanes go on: at the start of a region, or where a side exit has left them.
struct ResumePoint {
  // Runs one lane to the end of the region. Returns its next point, or 0 if it has exited. It is
  // null in a kernel whose lanes can always go on as a vector.
  uint32_t (*run_thread)(Thread*, char* record, uint32_t point, uint32_t votes);
  const Site* site;
  const AffineSlot* slots;  // those that are live here
  uint32_t slot_count;
  Stop stop;
  uint32_t needs_whole_warp;  // to run as a vector
  uint32_t takes_votes;
};

enum class Executor : uint32_t { Simd, Threads };

// One variant of a kernel. A launch takes the first that fits its block; the last always does.
struct Entry {
  void (*run)(void*);  // SIMD: runs a whole Block*. Threads: runs one Thread*. Null if not compiled.
  Executor executor;
  uint32_t row_multiple;     // fits a block of several rows if this divides size.x
  uint32_t length_multiple;  // fits a one-dimensional block if this divides size.x
  // Block::scratch is aligned to 256 bytes and holds, uninitialised,
  // scratch_fixed + scratch_per_vector * ceil(size.x / lanes) * size.y * size.z bytes.
  uint32_t lanes;
  uint32_t scratch_fixed;
  uint32_t scratch_per_vector;
  // The rest is for SIMD code that may park lanes. Other entries have no points.
  uint32_t flat;  // a vector may span rows
  // The scratch holds a record for each vector. Two tables follow, each with a mask for each
  // vector and each region but the first: the lanes that wait to start that region.
  uint32_t record_bytes;
  uint32_t region_count;
  const ResumePoint* points;  // the regions come first
};

struct Parameter {
  uint32_t offset, size;
};

struct Kernel {
  const char* symbol;  // as the host registers it
  const Entry* entries;
  const Parameter* parameters;
  uint32_t entry_count, parameter_count;
  uint32_t parameter_bytes;
  uint32_t static_shared_bytes;    // what the kernel declares: counts against the limits
  uint32_t dynamic_shared_offset;  // the window is this long, plus the dynamic bytes
  uint32_t private_bytes;          // a thread's arrays, recursion aside
  uint32_t max_threads;            // from __launch_bounds__, or 0
  uint32_t warp_size;              // the width that the kernel sees
  uint32_t flushes_subnormals;     // if not 0, it must run with the processor flushing them
};

enum class Space : uint32_t { Global, Constant, Managed };

struct Variable {
  const char* symbol;
  void* address;
  // Managed only. The variable lives in its host copy: the loader copies the initial value there
  // from `address`, and stores the host address here for device code to follow.
  void** redirect;
  uint64_t size;
  Space space;
};

// Kernels that were compiled together.
struct Unit {
  uint32_t kernel_count;
  const Kernel* kernels;
  void *checks, *counters;  // the tables of the sanitizer and the profiler, or null
};

enum class Instrumentation : uint32_t { None, Checks, Counters };

enum ImageFlag : uint32_t {
  kJit = 1,               // it holds code only for the kernels that use function pointers
  kFunctionPointers = 2,  // there are such kernels, or variables that hold such pointers
  kExitsOnError = 4,      // a kernel that does not compile ends the program
};

struct Image {
  uint32_t hardware_width;
  uint32_t cuda_arch;  // __CUDA_ARCH__
  Instrumentation tool;
  uint32_t flags;
  uint32_t unit_count, kernel_count, variable_count;
  const Unit* const* units;
  const char* const* kernel_symbols;  // of all kernels, compiled or not
  const Variable* variables;
  Services* services;
  // What the compiler needs to make more code, and a digest of that.
  const char* source;
  uint64_t source_bytes;
  const char* digest;
  const char* python;  // the interpreter that built it, under kJit
};

}  // namespace anywarp::abi
