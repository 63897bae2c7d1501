"""Kernels with loops that only compute or count, and that lanes leave at different times."""

from kernels import KernelWriter, Statement


class LoopWriter(KernelWriter):
    def statement(self, place):
        kinds = [self.iteration] * 2 + [self.counted] + [super().statement] * 5
        return self.pick(*kinds)(place)

    def counted(self, place):
        """The counters of a vector's lanes form a series, which may wrap or pass zero."""
        i, type = self.name("i"), self.pick("unsigned", "int", "long long", "unsigned short")
        step, bound = self.pick("32", "50", "blockDim.x + 9"), self.pick("n", "u * 9", "70")
        start = self.pick("t", "t * 3", "t % warpSize", "90 - t", "t - 20", "t - 60")
        ahead = self.pick(f"{i} < ({type})({bound})", f"!(({type})({bound}) <= {i})")
        head = f"{{ {type} {i} = int({start}); do {{"
        body = [Statement(f"{self.variable()} += unsigned({i}) * 7;")]
        return Statement(head, body, tail=f"{i} += int({step}); }} while ({ahead}); c ^= {i}; }}")

    def iteration(self, place):
        """The values stay below 2^24, so every type computes them exactly."""
        i, x, seen, target = self.name("i"), self.name("x"), self.name("seen"), self.variable()
        type = self.pick("float", "double", "int", "long long", "unsigned char")
        limit = self.pick("n % 9", "u % 7 + 2", "t % 8", "8")
        start = f"{type} {x} = {self.value(place, 1)} % 50; bool {seen} = t & 1; unsigned {i} = 0;"
        tests = (f"{x} < {self.pick(40, 200, 3000)}", f"int({x}) % 5 != 0", f"({x} > 30 || {seen})")
        steps = (
            f"{x} += {i} + 3;",
            f"if ({x} < 9000) {x} = {x} * 3 + 1;",
            f"{seen} ^= {x} > 60;",
            f"{seen} = {i} % 3 ? {seen} : int({x}) & 2;",
            f"{x} += in[{i}] & 7;",
            f"if (!({self.pick(*tests)})) {{ {target} ^= {i}; break; }}",
            f"if ({i} == u % 5) break;",
            f"if ({seen}) continue;",
            f"switch ({i}) {{ case 1: case 4: {seen} = {x} < 20; case 2: case 6: {x} += 1; }}",
        )
        body = [Statement(self.pick(*steps)) for _ in range(self.random.randint(1, 4))]
        head = f"{{ {start} for (; {i} < {limit} && {self.pick(*tests)}; {i}++) {{"
        return Statement(head, body, tail=f"}} {target} += unsigned({x}) * 2 + {seen} + {i}; }}")
