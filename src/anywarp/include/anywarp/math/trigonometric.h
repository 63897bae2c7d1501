// Sines, cosines, tangents and their inverses.
#pragma once

#include "bits.h"
#include "libm.h"

#pragma STDC FP_CONTRACT OFF
namespace __anywarp {
namespace math {

template <class T> __ANYWARP_HOST_DEVICE constexpr Pair<T> half_pi() {
  return constant<T>(1.5707963267948966, 6.123233995736766e-17);
}
template <class T> __ANYWARP_HOST_DEVICE constexpr T rest_of_half_pi() {
  return sizeof(T) == 4 ? -1.71512451e-15 : -1.4973849048591698e-33;
}

// (sin(r) - r) / r^3 and (cos(r) - 1) / r^2 for |r| <= pi / 4, where z = r^2.
__ANYWARP_HOST_DEVICE float sin_tail(float z) {
  return polynomial(z, -0.000195104483f, 0.00833212864f, -0.166666538f);
}
__ANYWARP_HOST_DEVICE double sin_tail(double z) {
  return polynomial(z, 1.5893387277455667e-10, -2.5050700694762285e-08, 2.75573133350261e-06,
                    -0.00019841269828810954, 0.008333333333321213, -0.16666666666666627);
}
__ANYWARP_HOST_DEVICE float cos_tail(float z) {
  return polynomial(z, 2.44307666e-05f, -0.00138873025f, 0.0416666456f, -0.5f);
}
__ANYWARP_HOST_DEVICE double cos_tail(double z) {
  return polynomial(z, -1.1357313396283104e-11, 2.0875679306271218e-09, -2.755731403799489e-07,
                    2.480158728842923e-05, -0.00138888888888725, 0.04166666666666659, -0.5);
}

template <class T> struct Direction { T sin, cos; };

// Turns a direction by right angles, and mirrors it if `sign` is negative.
template <class T>
__ANYWARP_HOST_DEVICE Direction<T> turn(Direction<T> from, Bits<T> quarters, T sign) {
  constexpr int to_sign = 8 * sizeof(T) - 2;
  const bool odd = quarters & 1;
  const Bits<T> sin_sign = ((quarters << to_sign) ^ bits(sign)) & bits(T(-0.0));
  const Bits<T> cos_sign = ((quarters + 1) << to_sign) & bits(T(-0.0));
  return {from_bits<T>(bits(select(odd, from.cos, from.sin)) ^ sin_sign),
          from_bits<T>(bits(select(odd, from.sin, from.cos)) ^ cos_sign)};
}

// Cody and Waite's reduction with pi / 2 in three parts, which is too few for a huge angle.
template <class T> __ANYWARP_HOST_DEVICE bool is_huge_angle(T x) {
  return __builtin_expect(fabs(x) > T(sizeof(T) == 4 ? 0x1p17 : 0x1p30), false);
}
template <class T> __ANYWARP_HOST_DEVICE Direction<T> direction(T x) {
  constexpr Pair<T> quarter = half_pi<T>();
  const Integer<T> n = nearest_integer(fabs(x), T(0.6366197723675814));
  const T rough = fma(n.value, -quarter.low, fma(n.value, -quarter.high, fabs(x)));
  const T r = fma(n.value, -rest_of_half_pi<T>(), rough), z = r * r;
  return turn<T>({fma(r * z, sin_tail(z), r), fma(z, cos_tail(z), T(1))}, n.number, x);
}

template <class T> __ANYWARP_HOST_DEVICE T sin(T x) {
  const T usual = direction(x).sin;
  return is_huge_angle(x) ? T(libm::sin(x)) : usual;
}
template <class T> __ANYWARP_HOST_DEVICE T cos(T x) {
  const T usual = direction(x).cos;
  return is_huge_angle(x) ? T(libm::cos(x)) : usual;
}
template <class T> __ANYWARP_HOST_DEVICE Direction<T> sincos(T x) {
  const Direction<T> usual = direction(x);
  return is_huge_angle(x) ? Direction<T>{T(libm::sin(x)), T(libm::cos(x))} : usual;
}
__ANYWARP_HOST_DEVICE float tan(float x) {
  const Direction<float> both = sincos(x);
  return both.sin / both.cos;
}
__ANYWARP_HOST_DEVICE double tan(double x) { return libm::tan(x); }

// The direction at x half turns. This reduction is exact for any x.
template <class T> __ANYWARP_HOST_DEVICE Direction<T> sincospi(T x) {
  constexpr Pair<T> quarter = half_pi<T>();
  const T within_turn = fma(floor(fabs(x) / 2), T(-2), fabs(x));
  const Integer<T> n = nearest_integer(within_turn, T(2));
  const T quarters = fma(within_turn, T(2), -n.value);
  const Pair<T> r = exact_product(quarters, quarter.high);
  const T low = fma(quarters, quarter.low, r.low), z = r.high * r.high;
  const T sin = r.high + fma(r.high * z, sin_tail(z), low);
  const T cos = fma(z, cos_tail(z), T(1));
  const Direction<T> both = turn<T>({sin, cos}, n.number, x);
  // At whole and half numbers IEEE 754 fixes the sign of the zero.
  return {select(both.sin == 0, copysign(T(0), x), both.sin), both.cos + 0};
}
template <class T> __ANYWARP_HOST_DEVICE T sinpi(T x) { return sincospi(x).sin; }
template <class T> __ANYWARP_HOST_DEVICE T cospi(T x) { return sincospi(x).cos; }

// For __sinf and its kin, which promise a small absolute error and so need no slow path.
__ANYWARP_HOST_DEVICE Direction<float> fast_sincos(float x) {
  constexpr Pair<float> per_radian = constant<float>(0.6366197723675814, 0);
  const float size = at_most(fabs(x), 0x1p22f) + (x - x);  // infinity gives NaN
  const Integer<float> n = nearest_integer(size, per_radian.high);
  const float quarters = fma(size, per_radian.low, fma(size, per_radian.high, -n.value));
  const float r = quarters * half_pi<float>().high, z = r * r;
  return turn<float>({fma(r * z, sin_tail(z), r), fma(z, cos_tail(z), 1.0f)}, n.number, x);
}

// quarters * pi / 2 + angle
template <class T> __ANYWARP_HOST_DEVICE T add_right_angles(T quarters, T angle) {
  constexpr Pair<T> quarter = half_pi<T>();
  return fma(quarters, quarter.high, fma(quarters, quarter.low, angle));
}

// (atan(t) - t) / t^3 for |t| <= 1 and (asin(t) - t) / t^3 for |t| <= 0.6, where z = t^2.
__ANYWARP_HOST_DEVICE float atan_tail(float z) {
  return polynomial(z, -0.00182722951f, 0.0110645127f, -0.0314558297f, 0.0582346693f,
                    -0.0841946527f, 0.109575778f, -0.142652452f, 0.199986383f, -0.333333015f);
}
__ANYWARP_HOST_DEVICE double atan_tail(double z) {
  return polynomial(z, 1.3489828465293491e-05, -0.0001548022700328875, 0.0008435075257890604,
                    -0.002919403836629049, 0.007263473226187667, -0.013995145720036888,
                    0.022085318112819188, -0.029985708088673305, 0.03669361565381364,
                    -0.04221722220998274, 0.04723295055521772, -0.05253806058091447,
                    0.058805926705796756, -0.06666415017833627, 0.07692281189412456,
                    -0.090909071195016, 0.11111111013666047, -0.142857142828028,
                    0.19999999999955448, -0.33333333333333093);
}
__ANYWARP_HOST_DEVICE float asin_tail(float z) {
  return polynomial(z, 0.0561648645f, -0.00127378351f, 0.0367501639f, 0.0438099839f, 0.075049147f,
                    0.166665703f);
}
__ANYWARP_HOST_DEVICE double asin_tail(double z) {
  return polynomial(z, 0.09990605832774291, -0.18039526989050944, 0.18320000201432632,
                    -0.09861355134939617, 0.049468622222652005, -0.003581728316744367,
                    0.012216711486579846, 0.011186342751657363, 0.014004071882337736,
                    0.017349783633869364, 0.02237231424880818, 0.03038193920030498,
                    0.044642857248197935, 0.07499999999892869, 0.1666666666666705);
}

template <class T> __ANYWARP_HOST_DEVICE T arctangent(T y, T x) {
  const T rise = fabs(y), run = fabs(x);
  const bool steep = rise > run, backwards = signbit(x);
  const T ratio = select(steep, run, rise) / select(steep, rise, run);
  const T t = select(rise == run, select<T>(rise == 0, 0, 1), ratio), z = t * t;
  const T angle = fma(t * z, atan_tail(z), t);
  const T quarters = select<T>(steep, 1, select<T>(backwards, 2, 0));
  return copysign(add_right_angles(quarters, select(steep != backwards, -angle, angle)), y);
}

// Near 1 the arcsine is steep, so there this gives acos(|x|) by the half-angle formula.
template <class T> struct Arc { bool is_cosine; T angle; };
template <class T> __ANYWARP_HOST_DEVICE Arc<T> arc(T x) {
  const bool steep = fabs(x) > T(0.6);
  const T z = select(steep, (1 - fabs(x)) / 2, x * x), t = select(steep, sqrt(z), fabs(x));
  const T angle = fma(t * z, asin_tail(z), t);
  return {steep, select(steep, 2 * angle, angle)};
}
template <class T> __ANYWARP_HOST_DEVICE T arcsine(T x) {
  const Arc<T> found = arc(x);
  return copysign(select(found.is_cosine, add_right_angles<T>(1, -found.angle), found.angle), x);
}
template <class T> __ANYWARP_HOST_DEVICE T arccosine(T x) {
  const Arc<T> found = arc(x);
  const T quarters = select<T>(found.is_cosine, select<T>(x < 0, 2, 0), 1);
  return add_right_angles(quarters, copysign(found.angle, select(found.is_cosine, x, -x)));
}

__ANYWARP_HOST_DEVICE float atan2(float y, float x) { return arctangent(y, x); }
__ANYWARP_HOST_DEVICE float atan(float x) { return arctangent(x, 1.0f); }
__ANYWARP_HOST_DEVICE float asin(float x) { return arcsine(x); }
__ANYWARP_HOST_DEVICE float acos(float x) { return arccosine(x); }
__ANYWARP_HOST_DEVICE double atan2(double y, double x) { return libm::atan2(y, x); }
__ANYWARP_HOST_DEVICE double atan(double x) { return libm::atan(x); }
__ANYWARP_HOST_DEVICE double asin(double x) { return libm::asin(x); }
__ANYWARP_HOST_DEVICE double acos(double x) { return libm::acos(x); }

}  // namespace math
}  // namespace __anywarp
#pragma STDC FP_CONTRACT DEFAULT
