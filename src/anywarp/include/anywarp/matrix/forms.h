// The two matrix operations that the compiler knows, and the numbers that describe their forms.
// `anywarp/compiler/middle/matrix_forms.py` says what the numbers mean.
#pragma once

#include "../warp.h"

#define __EIGHT(X, n) X(n + 0), X(n + 1), X(n + 2), X(n + 3), X(n + 4), X(n + 5), X(n + 6), X(n + 7)
#define __SIXTEEN(X, n) __EIGHT(X, n), __EIGHT(X, n + 8)
#define __PARAMETER(n) unsigned
#define __WORD(n) words[n]

namespace __anywarp {
namespace matrix {

enum class Element { f16, bf16, tf32, f32, f64, s32, s8, u8 };
enum class Spread { nvidia, mfma, rdna3, rdna4 };
enum class Summation { aligned, fused, wrapping, saturating };

__ANYWARP_HOST_DEVICE constexpr unsigned digits() { return 0; }
template <class First, class... Rest>
__ANYWARP_HOST_DEVICE constexpr unsigned digits(First first, Rest... rest) {
  return unsigned(first) | digits(rest...) << 4;
}

template <Element left, Element right, Element sums, int left_lines, int right_lines, int depth,
          Spread spread, Summation summation>
struct Product {
  static constexpr unsigned kind =
      digits(left, right, sums, __builtin_ctz(left_lines), __builtin_ctz(right_lines),
             __builtin_ctz(depth), spread, summation);
};

template <int bits, int run, int lines, int depth, bool transposed, bool stores>
struct StridedAccess {
  static constexpr unsigned kind = digits(__builtin_ctz(bits), __builtin_ctz(run),
                                          __builtin_ctz(lines), __builtin_ctz(depth), transposed,
                                          true, stores);
};

struct Results {
  unsigned w0, w1, w2, w3, w4, w5, w6, w7, w8, w9, w10, w11, w12, w13, w14, w15;
};

__attribute__((device, convergent, nothrow)) Results multiply_words(
    int width, unsigned kind, unsigned long long members, __SIXTEEN(__PARAMETER, 0),
    __SIXTEEN(__PARAMETER, 16)) __asm__("anywarp.warp.multiply");
__attribute__((device, convergent, nothrow)) Results move_words(
    int width, unsigned kind, unsigned long long members, const void* pointer, unsigned stride,
    __EIGHT(__PARAMETER, 0)) __asm__("anywarp.warp.fragment");

// Each operand is a lane's words, in the order of the form.
template <class Form, class Left, class Right, class Sums>
__ANYWARP_DEVICE void multiply(const Left& left, const Right& right, Sums& sums) {
  unsigned words[32] = {};
  __builtin_memcpy(words, &left, sizeof left);
  __builtin_memcpy(words + sizeof left / 4, &right, sizeof right);
  __builtin_memcpy(words + (sizeof left + sizeof right) / 4, &sums, sizeof sums);
  const Results results =
      multiply_words(width, Form::kind, whole_warp, __SIXTEEN(__WORD, 0), __SIXTEEN(__WORD, 16));
  __builtin_memcpy((void*)&sums, &results, sizeof sums);
}

template <class Form, class Held>
__ANYWARP_DEVICE void load(Held& held, const void* from, unsigned stride) {
  const Results results =
      move_words(width, Form::kind, whole_warp, from, stride, 0, 0, 0, 0, 0, 0, 0, 0);
  __builtin_memcpy((void*)&held, &results, sizeof held);
}

template <class Form, class Held>
__ANYWARP_DEVICE void store(const Held& held, void* to, unsigned stride) {
  unsigned words[8] = {};
  __builtin_memcpy(words, &held, sizeof held);
  move_words(width, Form::kind, whole_warp, to, stride, __EIGHT(__WORD, 0));
}

}  // namespace matrix
}  // namespace __anywarp

#undef __EIGHT
#undef __SIXTEEN
#undef __PARAMETER
#undef __WORD
