// The classes of a 16-bit type and its pair. Part of library.h.

#define __MEMBER __host__ __device__ __forceinline__

struct __align__(2) __ONE {
  __ONE() = default;
  __MEMBER constexpr __ONE(const __ONE_RAW& raw) : __x(raw.x) {}
  __MEMBER __ONE& operator=(const __ONE_RAW& raw) { return __x = raw.x, *this; }
  __MEMBER volatile __ONE& operator=(const __ONE_RAW& raw) volatile {
    __x = raw.x;
    return *this;
  }
  __MEMBER volatile __ONE& operator=(const volatile __ONE_RAW& raw) volatile {
    __x = raw.x;
    return *this;
  }
  __MEMBER operator __ONE_RAW() const { return {__x}; }
  __MEMBER operator __ONE_RAW() const volatile { return {__x}; }

#if __HAS_CONVERSIONS
  __MEMBER __ONE(float x) : __x(__anywarp::narrow::encode<__FORMAT>(x)) {}
  __MEMBER __ONE(double x) : __ONE(__anywarp::narrow::to_odd(x)) {}
  __MEMBER __ONE& operator=(float x) { return *this = __ONE(x); }
  __MEMBER __ONE& operator=(double x) { return *this = __ONE(x); }
  __MEMBER operator float() const { return __anywarp::narrow::decode<__FORMAT>(__x); }
  __MEMBER constexpr operator bool() const { return __x & 0x7fff; }

  // From the other 16-bit type. As a template it waits for that type to be complete.
  template <class Other, class = typename __anywarp::narrow::Siblings<__ONE, Other>::Type>
  __MEMBER explicit __ONE(Other other) : __ONE(other.operator float()) {}

#define __TO_WHOLE(Whole)                                                               \
  __MEMBER operator Whole() const {                                                     \
    return __anywarp::narrow::to_whole<Whole, __anywarp::narrow::rz>(operator float()); \
  }
#define __WHOLE(Whole)                                                   \
  __MEMBER __ONE(Whole n) : __ONE(__anywarp::narrow::whole_to_odd(n)) {} \
  __MEMBER __ONE& operator=(Whole n) { return *this = __ONE(n); }        \
  __TO_WHOLE(Whole)

  __TO_WHOLE(char)
  __TO_WHOLE(signed char)
  __TO_WHOLE(unsigned char)
  __WHOLE(short)
  __WHOLE(unsigned short)
  __WHOLE(int)
  __WHOLE(unsigned)
  __WHOLE(long)
  __WHOLE(unsigned long)
  __WHOLE(long long)
  __WHOLE(unsigned long long)

#undef __TO_WHOLE
#undef __WHOLE
#endif

 protected:
  unsigned short __x;
};

struct __align__(4) __TWO {
  __ONE x, y;

  __TWO() = default;
  __MEMBER constexpr __TWO(const __ONE& low, const __ONE& high) : x(low), y(high) {}
  __MEMBER __TWO(const __TWO_RAW& raw) : x(__ONE_RAW{raw.x}), y(__ONE_RAW{raw.y}) {}
  __MEMBER __TWO& operator=(const __TWO_RAW& raw) { return *this = __TWO(raw); }
  __MEMBER operator __TWO_RAW() const { return __anywarp::narrow::pun<__TWO_RAW>(*this); }
};

#undef __MEMBER
