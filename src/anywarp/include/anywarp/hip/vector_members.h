// The members that HIP gives a short vector. Part of vector_types.h.

#define __ANYWARP_VECTOR_MEMBERS(name, T, count)                            \
  name() = default;                                                         \
  __ANYWARP_CONSTRUCTORS_##count(name, T)                                   \
  __host__ __device__ T& operator[](unsigned index) { return (&x)[index]; } \
  __host__ __device__ const T& operator[](unsigned index) const { return (&x)[index]; }

// One number fills the vector. Several may each be of any type that converts, without a warning.
#define __ANYWARP_CONSTRUCTOR(T, ...)                                       \
  template <class X, __VA_ARGS__, class = decltype(static_cast<T>(*(X*)0))> \
  __host__ __device__ constexpr

#define __ANYWARP_CONSTRUCTORS_1(name, T) __host__ __device__ constexpr name(T a) : x(a) {}
#define __ANYWARP_CONSTRUCTORS_2(name, T)                          \
  explicit __host__ __device__ constexpr name(T a) : x(a), y(a) {} \
  __ANYWARP_CONSTRUCTOR(T, class Y) name(X a, Y b) : x((T)a), y((T)b) {}
#define __ANYWARP_CONSTRUCTORS_3(name, T)                                \
  explicit __host__ __device__ constexpr name(T a) : x(a), y(a), z(a) {} \
  __ANYWARP_CONSTRUCTOR(T, class Y, class Z) name(X a, Y b, Z c) : x((T)a), y((T)b), z((T)c) {}
#define __ANYWARP_CONSTRUCTORS_4(name, T)                                      \
  explicit __host__ __device__ constexpr name(T a) : x(a), y(a), z(a), w(a) {} \
  __ANYWARP_CONSTRUCTOR(T, class Y, class Z, class W)                          \
  name(X a, Y b, Z c, W d) : x((T)a), y((T)b), z((T)c), w((T)d) {}
