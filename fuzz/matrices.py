"""Kernels with the matrix operations behind wmma, PTX's `mma` and `ldmatrix`, and AMD's built-ins.

A GPU defines them only for a whole warp. Here they are compared for any, since both executors take
an absent lane to hold zeros.
"""

from kernels import Place, Statement
from narrow import NarrowWriter

from anywarp.compiler.middle.matrix_forms import (
    Element,
    FragmentAccess,
    MatrixProduct,
    Spread,
    Summation,
    per_cell,
)

_DECLARATIONS = """#include <anywarp/matrix/forms.h>
template <unsigned number> struct Form { static constexpr unsigned kind = number; };
template <int count> struct Held {
  unsigned word[count];
  __device__ Held() {}
  __device__ Held(unsigned seed, unsigned keep, unsigned set) {
    for (unsigned& w : word) seed = (seed ^ seed >> 15) * 2654435761u + 1, w = seed & keep | set;
  }
  // Every NaN counts as one. `infinity` has the bits of the largest exponent in a word.
  __device__ unsigned fold(unsigned infinity) const {
    unsigned hash = 0;
    for (int i = 0; i < count; i++) {
      const unsigned low = infinity & 0xffff, high = infinity - low;
      const unsigned top = word[infinity == 0x7ff00000 ? i | 1 : i];
      const bool is_odd = (high && (top & high) == high) || (low && (top & low) == low);
      hash = hash * 31 + (is_odd ? 1 : word[i]);
    }
    return hash;
  }
};
// The sums take two products, and the second's right operand may come straight from a load.
// Otherwise the second is on either side of a branch, so that its results join.
template <unsigned kind, int lanes, int left, int right, int sums, unsigned load>
__device__ unsigned product(unsigned x, unsigned y, unsigned keep, unsigned set, unsigned infinity,
                            const unsigned* in) {
  if constexpr (lanes != __SCALE_WARP_SIZE__) return 0;
  else {
    Held<left> a(x, keep, set);
    Held<right> b(y, keep, set);
    Held<sums> c(x + y, keep, set);
    __anywarp::matrix::multiply<Form<kind>>(a, b, c);
    if constexpr (load != 0) __anywarp::matrix::load<Form<load>>(b, in, 16);
    if (load != 0 || blockIdx.x) __anywarp::matrix::multiply<Form<kind>>(a, b, c);
    else __anywarp::matrix::multiply<Form<kind>>(Held<left>(~x, keep, set), b, c);
    return c.fold(infinity);
  }
}
template <unsigned kind, int words>
__device__ unsigned load_fragment(const unsigned* from, unsigned distance) {
  Held<words> held(0, 0, 0);
  if constexpr (__SCALE_WARP_SIZE__ == 32)
    __anywarp::matrix::load<Form<kind>>(held, from, distance);
  return held.fold(0);
}
template <unsigned kind, int words>
__device__ void store_fragment(unsigned* to, unsigned distance, unsigned seed) {
  if constexpr (__SCALE_WARP_SIZE__ == 32)
    __anywarp::matrix::store<Form<kind>>(Held<words>(seed, ~0u, 0), to, distance);
}
__shared__ unsigned areas[8][512];
"""
_AREA = 512  # words of `areas` for each warp of 32
_INFINITIES = {Element.f16: 0x7C007C00, Element.f32: 0x7F800000, Element.f64: 0x7FF00000}
#: The bits to keep and to set in each word: any, moderate numbers, small ones, mostly zeros, the
#: largest fractions, and integers, some of which are just too large to be added exactly.
_RANGES = (
    *((0xFFFFFFFF, 0), (0x83FF83FF, 0x3C003C00), (0x81FF81FF, 0x3E003E00)),
    *((0xBFFFBFFF, 0), (0x84018401, 0), (0x00010001, 0x3FFE3FFE)),
    *((0x81008300, 0x48004800), (0x80700000, 0x43000000), (0x007F03FF, 0x43805C00)),
)
_WMMA_SHAPES = ((16, 16), (32, 8), (16, 8))


class MatrixWriter(NarrowWriter):
    declarations = _DECLARATIONS

    def __init__(self, seed, short=False):
        super().__init__(seed, short)
        self.stray_barriers, self.collectives = False, True

    def kernel(self):
        statements = super().kernel()
        statements.insert(self.random.randint(0, len(statements)), self.matrix(Place()))
        return statements

    def collective(self, place):
        return self.matrix(place) if place.mask == "ALL" else super().collective(place)

    def matrix(self, place):
        return self.pick(self.products, self.products, self.load_fragment, self.store_fragment)(
            place
        )

    def products(self, place):
        """One for each width that has them."""
        narrow = self.pick(self.nvidia_form, self.nvidia_form, self.nvidia_form, self.rdna_form)()
        calls = [self.product(place, form) for form in (narrow, self.mfma_form())]
        return Statement(f"{self.variable()} += {' + '.join(calls)};")

    def product(self, place, form):
        load = 0
        if form.lanes == 32 and form.words[1] <= 4 and self.random.random() < 0.4:
            load = FragmentAccess(32, 1, 8, 4 * form.words[1], False, True, False).kind
        numbers = ", ".join(map(str, (form.kind, form.lanes, *form.words, load)))
        keep, set = self.pick(*_RANGES)
        seeds = f"{self.value(place, 1)} + g, {self.value(place, 1)} - g"
        return f"product<{numbers}>({seeds}, {keep}u, {set}u, {_INFINITIES.get(form.sums, 0)}, in)"

    def integers(self, *types):
        summation = self.pick(Summation.WRAPPING, Summation.SATURATING)
        return self.pick(*types), self.pick(*types), Element.s32, summation

    def nvidia_form(self):
        floats = self.pick(Summation.ALIGNED, Summation.ALIGNED, Summation.FUSED)
        left, right, sums, summation = self.pick(
            (Element.f16, Element.f16, Element.f32, floats),
            (Element.f16, Element.f16, Element.f16, floats),
            (Element.bf16, Element.bf16, Element.f32, floats),
            (Element.tf32, Element.tf32, Element.f32, floats),
            (Element.f64, Element.f64, Element.f64, Summation.FUSED),
            self.integers(Element.s8, Element.u8),
            self.integers(Element.s4, Element.u4),
            (Element.b1, Element.b1, Element.s32, self.pick(*list(Summation)[-2:])),
        )
        shapes = ((8, 8), (16, 8)) if left is Element.f64 else _WMMA_SHAPES
        lines = self.pick(*shapes, *[(8, 8)] * (sums is Element.s32))
        depth = self.pick(4, 8) * per_cell(left)
        return MatrixProduct(left, right, sums, *lines, depth, Spread.NVIDIA, summation)

    def rdna_form(self):
        left, right, sums, summation = self.pick(
            (Element.f16, Element.f16, Element.f32, Summation.FUSED),
            self.integers(Element.s8, Element.u8),
        )
        spread = self.pick(Spread.RDNA3, Spread.RDNA4)
        return MatrixProduct(left, right, sums, 16, 16, 16, spread, summation)

    def mfma_form(self):
        element = Element[self.pick("f16", "bf16", "tf32", "f32", "f64", "s8")]
        sums = {Element.f64: Element.f64, Element.s8: Element.s32}.get(element, Element.f32)
        summation = Summation.WRAPPING if sums is Element.s32 else Summation.FUSED
        lines = 16 if sums is Element.f64 else self.pick(16, 32)
        depth = 64 // lines * per_cell(element) * self.pick(1, 2, 4)
        return MatrixProduct(element, element, sums, lines, lines, depth, Spread.MFMA, summation)

    def access(self, stores):
        """A form, and its stride in elements or each lane's offset in bytes."""
        transposed = self.pick(False, True)
        if self.random.random() < 0.4:
            shape = (8, self.pick(8, 16, 32))[:: 1 if transposed else -1]
            offset = f"t * {self.pick(1, 5, 31)} % 32 * {self.pick(16, 48)}"
            return FragmentAccess(16, 2, *shape, transposed, False, stores), offset
        bits, run, lines, depth = self.pick(
            (16, 2, 16, 16), (16, 2, 32, 8), (8, 4, 16, 16), (8, 4, 8, 16), (32, 1, 16, 8),
            (32, 2, 16, 16), (32, 2, 32, 8), (64, 1, 8, 4), (64, 2, 8, 8),
        )  # fmt: skip
        stride = f"{lines if transposed else depth} + {self.pick('0', '8', 'u % 2 * 8')}"
        return FragmentAccess(bits, run, lines, depth, transposed, True, stores), stride

    def load_fragment(self, place):
        form, distance = self.access(stores=False)
        start = self.pick("in", "in + u * 4", "in + t / 32 * 64", "in + t / 16 * 8")
        distance += self.pick("", "", "", " + t % 2 * 16")
        call = f"load_fragment<{form.kind}, {form.words}>({start}, {distance})"
        return Statement(f"{self.variable()} += {call};")

    def store_fragment(self, place):
        """The lanes that are there clear the warp's area, store to it, and read all of it."""
        form, distance = self.access(stores=True)
        seed = f"{self.value(place, 1)} + g"
        store = f"store_fragment<{form.kind}, {form.words}>(own, {distance}, {seed});"
        whole = "" if form.strided else "if (__ballot_sync(ALL, 1) == ALL) "
        return Statement(
            "if (warpSize == 32) { unsigned* own = areas[t / 32], there = __ballot_sync(ALL, 1);"
            f" if (t % 32 == __ffs(there) - 1) for (int i = 0; i < {_AREA}; i++) own[i] = i;"
            f" __syncwarp(); {whole}{store}"
            f" for (int i = t % 32; i < {_AREA}; i += 32) c = c * 3 + own[i]; __syncwarp(); }}"
        )
