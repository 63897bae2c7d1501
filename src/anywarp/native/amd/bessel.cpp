// The Bessel functions of any order, from orders 0 and 1, which are all that ROCm's library has.
extern "C" {

double __ocml_j0_f64(double), __ocml_j1_f64(double), __ocml_y0_f64(double), __ocml_y1_f64(double);

static double recur_upward(int order, double x, double below, double current) {
  for (int k = 1; k < order && !__builtin_isinf(current); ++k) {
    const double above = 2.0 * k / x * current - below;
    below = current, current = above;
  }
  return order ? current : below;
}

double anywarp_bessel_yn(int order, double x) {
  return recur_upward(order, x, __ocml_y0_f64(x), __ocml_y1_f64(x));
}

// Beyond the argument the recurrence is stable only downward, where it gives each order's ratio to
// the one below.
double anywarp_bessel_jn(int order, double x) {
  const double zeroth = __ocml_j0_f64(x), first = __ocml_j1_f64(x);
  if (order < 2 || !(__builtin_fabs(x) < order)) return recur_upward(order, x, zeroth, first);
  double ratio = 0, product = 1;
  for (long k = order + 16 + long(__builtin_sqrt(160.0 * order)); k > 1; --k) {
    ratio = x / (2.0 * k - x * ratio);
    if (k <= order) product *= ratio;
  }
  // The larger of the two known values is the one that is far from a zero.
  if (__builtin_fabs(first) > __builtin_fabs(zeroth)) return first * product;
  return zeroth * (x / (2 - x * ratio)) * product;
}

}  // extern "C"
