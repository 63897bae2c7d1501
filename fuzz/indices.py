"""Kernels that carry indices through joins, loops and barriers before they use them.

The vectorizer guesses that such a value is consecutive, or the same in all lanes. These kernels
make the guess right in some vectors and wrong in others.
"""

from dataclasses import replace

from kernels import INPUT_SIZE, KernelWriter, Place, Statement


class IndexWriter(KernelWriter):
    def __init__(self, seed, short=False):
        super().__init__(seed, short)
        self.collectives, self.deepest = False, 1 if short else 2

    def kernel(self):
        choices = [(name, self.uniform_condition(Place())) for name in "abc"]
        start = [
            Statement(f"{name} = n; if ({condition}) {name} = {self.guessable(Place())};")
            for name, condition in choices
        ]
        uses = [
            Statement(self.use(name, f"out[{cell} * total + g]"))
            for cell, name in enumerate("abc", 3)
        ]
        return [*start, *self.block(Place(), self.random.randint(2, 4)), *uses]

    def use(self, name, result):
        search = f"for (unsigned i = {name} % 2000; i < {INPUT_SIZE} && in[i] % 4; i++) {result}++;"
        return self.pick(f"{result} += in[{self.index(name)}];", search)

    def index(self, value):
        return self.pick(f"{value} % 2000", f"{value} & 4095", f"min({value}, {INPUT_SIZE - 1}u)")

    def guessable(self, place):
        thread, uniform = self.pick("g", "t", "(g - 70)", "(g + t)"), self.uniform(place)
        row = self.pick(f"{thread} / ({uniform} % 99 + 33)", f"(({thread} + {uniform}) >> 6)")
        column = self.pick(f"{thread} % ({uniform} % 99 + 65)", f"min({thread}, {uniform} % 99)")
        loaded = f"in[{self.index(f'({row})')}]"
        return f"({self.pick(row, loaded, loaded, column, uniform, thread)})"

    def assignment(self, place):
        x, y, new = self.variable(), self.variable(), self.guessable(place)
        value = self.pick(
            new, new, f"{x} + {new}", f"{x} - {y}", f"{x} * 3", f"{x} % 50", f"{x} / ({y} | 1)",
            f"{x} >> ({y} & 7)", f"{x} << ({y} & 7)", f"{y} < 20 ? {x} >> {y} : {x}",
            f"in[{self.index(x)}]", f"max({x}, {new})", f"{x} & {new}", f"(short){x}",
            f"{self.uniform_condition(place)} ? {x} : {new}", f"{x} == {y} ? {new} : {x}",
        )  # fmt: skip
        return Statement(f"{self.variable()} = {value};")

    def statement(self, place):
        kinds = [self.assignment] * 4
        if place.depth < self.deepest:
            kinds += [self.uniform_branch] * 3 + [self.loop] * 2 + [self.branch, self.walk]
        if self.stray_barriers or place.whole_block:
            kinds.append(lambda _: Statement("__syncthreads();"))
        return self.pick(*kinds)(place)

    def uniform_branch(self, place):
        body = self.block(replace(place, depth=place.depth + 1))
        return Statement(f"if ({self.uniform_condition(place)}) {{", body, tail="}")
