"""Kernels that call math functions. The executors must agree on every bit, but a GPU need not."""

from kernels import KernelWriter

UNARY = (
    *("exp", "exp2", "exp10", "expm1", "log", "log2", "log1p", "sin", "cos", "tan", "asin"),
    *("atan", "sinh", "tanh", "acosh", "cbrt", "erf", "erfc", "erfinv", "lgamma", "tgamma"),
)
BINARY = ("pow", "atan2", "fmod", "remainder", "hypot")


class MathWriter(KernelWriter):
    def value(self, place, depth=2):
        if depth == 0 or self.random.random() < 0.8:
            return super().value(place, depth)
        name = self.pick(*UNARY, *BINARY)
        arguments = ", ".join(self.real(place, depth - 1) for _ in range(1 + (name in BINARY)))
        # The payload of a NaN is not promised, and the minimum drops it.
        return self.pick(
            f"unsigned(__double_as_longlong(fmin({name}((double){arguments}), 1e300)) % 65521)",
            f"__float_as_uint(fminf({name}f({arguments}), 1e30f))",
        )

    def real(self, place, depth):
        """A float that sends some lanes to a slow path. It is never a signalling NaN."""
        x = f"unsigned({self.value(place, depth)})"
        return self.pick(
            f"({x} % 512 / 64.0f - 2)", f"({x} % 9 - 4.0f)", f"__uint_as_float({x} << 22)"
        )
