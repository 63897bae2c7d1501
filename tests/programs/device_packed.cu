// Every intrinsic on packed bytes and halves, and the corners of the bit intrinsics.
#include "device_rows.h"

#define SIZES(X, name, ...) X(name##2(__VA_ARGS__)) X(name##4(__VA_ARGS__))
#define SIGNS(X, name) SIZES(X, name##s, a, b) SIZES(X, name##u, a, b)
#define ORDER(X, name) SIGNS(X, __vcmp##name) SIGNS(X, __vset##name)
#define VIDEO(X)                                                                           \
  SIZES(X, __vabs, a) SIZES(X, __vabsss, a) SIZES(X, __vneg, a) SIZES(X, __vnegss, a)      \
  SIZES(X, __vadd, a, b) SIZES(X, __vaddss, a, b) SIZES(X, __vaddus, a, b)                 \
  SIZES(X, __vsub, a, b) SIZES(X, __vsubss, a, b) SIZES(X, __vsubus, a, b)                 \
  SIZES(X, __vhaddu, a, b) SIZES(X, __vcmpeq, a, b) SIZES(X, __vcmpne, a, b)               \
  SIZES(X, __vseteq, a, b) SIZES(X, __vsetne, a, b)                                        \
  SIGNS(X, __vabsdiff) SIGNS(X, __vsad) SIGNS(X, __vavg) SIGNS(X, __vmin) SIGNS(X, __vmax) \
  ORDER(X, lt) ORDER(X, le) ORDER(X, gt) ORDER(X, ge)

#define THREE(X, op, type) X(__vi##op##3_##type(a, b, c)) X(__viadd##op##_##type(a, b, c))
#define DYNAMIC(X, op)                                                          \
  THREE(X, op, s32) THREE(X, op, u32) THREE(X, op, s16x2) THREE(X, op, u16x2)   \
  THREE(X, op, s32_relu) THREE(X, op, s16x2_relu)                               \
  X(__vi##op##_s32_relu(a, b)) X(__vi##op##_s16x2_relu(a, b))                   \
  X(__vib##op##_s32(a, b, &low)) X(+low) X(__vib##op##_u32(a, b, &low)) X(+low) \
  X(__vib##op##_s16x2(a, b, &high, &low)) X(2 * high + low)                     \
  X(__vib##op##_u16x2(a, b, &high, &low)) X(2 * high + low)

#define DOT(X, name, Signed, Unsigned)             \
  X(name(int(a), int(b), int(c))) X(name(a, b, c)) \
  X(name(as<Signed>(a), as<char4>(b), int(c))) X(name(as<Unsigned>(a), as<uchar4>(b), c))

#define ROWS(X)                                                                                  \
  VIDEO(X) DYNAMIC(X, min) DYNAMIC(X, max)                                                       \
  DOT(X, __dp4a, char4, uchar4) DOT(X, __dp2a_lo, short2, ushort2)                               \
  DOT(X, __dp2a_hi, short2, ushort2)                                                             \
  X(__byte_perm(a, b, c)) X(__fns(a, b % 32, int(c % 67) - 33)) X(__funnelshift_lc(a, b, c))     \
  X(__funnelshift_rc(a, b, c)) X(__funnelshift_l(a, b, c)) X(__nv_bswap16(a)) X(__nv_bswap32(a)) \
  X(__nv_bswap64(wide)) X(__mul64hi(wide, ~wide * c)) X(__umul64hi(wide, ~wide * c))             \
  X(abs(int(a))) X(llabs(wide)) X(min(int(a), b)) X(max(a, int(b))) X(umin(a, b))                \
  X(ullmax(wide, c)) X(llmax(wide, c)) X(min(long(wide), (unsigned long)c))

struct Words { unsigned a, b, c; };

template <class T> __device__ T as(unsigned word) {
  T value;
  memcpy(&value, &word, sizeof word);
  return value;
}

__global__ void evaluate(const Words* in, u64* out) {
  const int thread = blockIdx.x * blockDim.x + threadIdx.x;
  const auto [a, b, c] = in[thread];
  const u64 wide = u64(a) << 32 | b;
  bool high, low;
  out += thread;
  ROWS(STORE_ROW)
}

int main() {
  const unsigned edges[8] = {0,          1,          0x7fffffff, 0x80000000,
                             0xffffffff, 0x80007fff, 0x807f01ff, 0x7f80ff00};
  std::vector<Words> words;
  for (int i = 0; i < 512; i++) words.push_back({edges[i % 8], edges[i / 8 % 8], edges[i / 64]});
  for (int i = 0; i < 1536; i++)
    words.push_back({unsigned(random_bits()), unsigned(random_bits()), unsigned(random_bits())});
  print_rows(evaluate, words, {ROWS(NAME_ROW)});
}
