// The twin of each function with a stream, for code built with a per-thread default stream.
#include <tuple>
#include <utility>

#include "entry.h"

#include <anywarp/hip/c_api.h>

namespace {

template <class Function> struct Signature;
template <class Returned, class... Parameters> struct Signature<Returned(Parameters...)> {
  using Result = Returned;
  template <int index> using Parameter = std::tuple_element_t<index, std::tuple<Parameters...>>;
};

class PerThreadScope {
 public:
  ~PerThreadScope() { default_stream_ = outer_; }

 private:
  cudaStream_t& default_stream_ = anywarp::this_thread().default_stream;
  const cudaStream_t outer_ = std::exchange(default_stream_, cudaStreamPerThread);
};

}  // namespace

#define EACH_1(Item, name) Item(name, 0)
#define EACH_2(Item, name) EACH_1(Item, name), Item(name, 1)
#define EACH_3(Item, name) EACH_2(Item, name), Item(name, 2)
#define EACH_4(Item, name) EACH_3(Item, name), Item(name, 3)
#define EACH_5(Item, name) EACH_4(Item, name), Item(name, 4)
#define EACH_6(Item, name) EACH_5(Item, name), Item(name, 5)
#define EACH_7(Item, name) EACH_6(Item, name), Item(name, 6)
#define EACH_8(Item, name) EACH_7(Item, name), Item(name, 7)
#define EACH_9(Item, name) EACH_8(Item, name), Item(name, 8)
#define PARAMETER(name, index) Signature<decltype(name)>::Parameter<index> argument##index
#define ARGUMENT(name, index) argument##index

// The call goes through a pointer, which has no default arguments to hide a wrong count.
#define __ANYWARP_ORDERED(name, count)                                                           \
  extern "C" Signature<decltype(name)>::Result name##_per_thread(EACH_##count(PARAMETER, name)) { \
    PerThreadScope scope;                                                                        \
    const auto function = &name;                                                                 \
    return function(EACH_##count(ARGUMENT, name));                                               \
  }
#include <anywarp/api/stream_ordered.h>
