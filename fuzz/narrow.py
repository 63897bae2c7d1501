"""Kernels that compute on the bytes and halves of words, for which processors have instructions."""

from kernels import KernelWriter

_VIDEO = (
    "add", "addss", "addus", "sub", "subss", "subus", "haddu", "cmpeq", "cmpne", "setne", "cmplts",
    "cmpgeu", "absdiffs", "absdiffu", "sads", "sadu", "avgs", "avgu", "mins", "maxu",
)  # fmt: skip


def ptx(instruction, *words):
    """An expression for the result of an instruction on words."""
    places = ", ".join(f"%{n}" for n in range(len(words) + 1))
    inputs = ", ".join(f'"r"(unsigned({word}))' for word in words)
    statement = f'asm("{instruction} {places};" : "=r"(result) : {inputs});'
    return f"([&] {{ unsigned result; {statement} return result; }}())"


class NarrowWriter(KernelWriter):
    def value(self, place, depth=2):
        if depth == 0 or self.random.random() < 0.6:
            return super().value(place, depth)
        x, y, z = (self.word(place, depth - 1) for _ in range(3))
        signs = f"{self.pick('u32', 's32')}.{self.pick('u32', 's32')}"
        selectors = self.pick(z, f"{self.random.getrandbits(16)}u")
        return self.pick(
            f"__v{self.pick(*_VIDEO)}{self.pick(2, 4)}({x}, {y})",
            f"unsigned(__dp4a(int({x}), int({y}), int({z})))",
            f"__dp2a_{self.pick('lo', 'hi')}({x}, {y}, {z})",
            f"__byte_perm({x}, {y}, {selectors})",
            ptx(f"dp4a.{signs}", x, y, z),
            ptx(f"dp2a.{self.pick('lo', 'hi')}.{signs}", x, y, z),
            ptx("prmt.b32", x, y, selectors),
            ptx("fma.rn.f16x2", x, y, z),
        )

    def word(self, place, depth):
        """A value whose high fields vary too, or that has the fields at which signs turn."""
        value = self.value(place, depth)
        return self.pick(
            f"({value} * 2654435761u)", f"({value} * 2654435761u)", f"({value} ^ 0x80808080u)",
            f"({value} * 0x10001u)", f"unsigned({value})",
        )  # fmt: skip
