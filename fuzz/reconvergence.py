"""Kernels whose lanes must find one another across different paths, or at named barriers.

Lockstep alone gets these wrong, so they take side exits and park lanes. Every lane that a mask
names comes to one matching call or exits, which leaves a single result for any schedule.
"""

from dataclasses import replace

from kernels import Place, Statement
from waits import WaitWriter

_WHOLE_WARPS = "+ warpSize - 1) / warpSize * warpSize"


class ReconvergenceWriter(WaitWriter):
    def __init__(self, seed, short=False):
        super().__init__(seed, short)
        self.collectives, self.races = True, False
        self.wait_rate = self.pick(0, 0, 0.2)

    def kernel(self):
        statements = self.block(Place(), self.random.randint(*self.length))
        statements.insert(self.random.randint(0, len(statements)), self.meeting(Place()))
        return statements

    def statement(self, place):
        if place.mask and place.depth <= self.deepest and self.random.random() < 0.25:
            return self.meeting(place)
        return super().statement(place)

    def meeting(self, place):
        kinds = [self.both_sides, self.in_turn, self.in_rounds, self.guarded]
        if place.whole_block and not place.jumps:
            kinds += [self.two_barriers]
        if place.whole_block and self.exchanges and not self.returns:
            kinds += [self.groups, self.handover, self.some_tiles] * 2
        return self.pick(*kinds)(place)

    def calls(self, place, count):
        """Statements whose collectives match one another."""
        call = self.pick(
            "named({0}, __shfl_xor_sync, {1}, 1, warpSize)",
            "named({0}, __shfl_sync, {1}, u % 8, warpSize)",
            "named({0}, __shfl_down_sync, named({0}, __shfl_up_sync, {1}, 2, 8), 3, 8)",
            "fold(__ballot_sync({0}, {1} & 2))",
            "__reduce_add_sync({0}, {1})",
        )
        values = (self.value(place, 1) for _ in range(count))
        return [Statement(f"{self.variable()} += {call.format(place.mask, v)};") for v in values]

    def around(self, place, statement):
        """`statement` among others that no lane jumps out of."""
        inside = self.apart(place, jumps=())
        statements = self.block(inside, self.random.randint(1, 2))[self.random.randint(0, 1) :]
        statements.insert(self.random.randint(0, len(statements)), statement)
        return statements

    def both_sides(self, place):
        one, other = (self.around(place, call) for call in self.calls(place, 2))
        return Statement(f"if ({self.condition(place)}) {{", one, "} else {", other, "}")

    def in_turn(self, place):
        one, other = (self.around(place, call) for call in self.calls(place, 2))
        first = self.name("first")
        head = f"{{ const bool {first} = {self.condition(place)}; if ({first}) {{"
        return Statement(head, one, f"}} c += b; if ({first} == (n % 2 == 0)) {{", other, "}}")

    def in_rounds(self, place):
        """Each lane comes to the call once, in an iteration of its own."""
        i, (call,) = self.name("i"), self.calls(place, 1)
        head = (
            f"for (unsigned {i} = 0, at = {self.value(place, 1)} % 3; {i} < n % 2 + 2; {i}++) {{"
            f" s += {i}; if ({i} == at) {{"
        )
        return Statement(head, self.around(place, call), tail="} a = a * 3 + s; }")

    def guarded(self, place):
        """Two guards that warps take whole, though the compiler cannot know."""
        one, other = (self.around(place, call) for call in self.calls(place, 2))
        first, second = (f"t / (n % 2 * 64) % 3 != {self.pick(0, 1, 2)}" for _ in range(2))
        return Statement(f"if ({first}) {{", one, f"}} if ({second}) {{", other, "}")

    def two_barriers(self, place):
        one, other = (
            self.around(place, Statement(f"{target} += __syncthreads_count({target} & 1);"))
            for target in "ab"
        )
        tail = f"}} {self.collective(place).head}"
        return Statement(f"if ({self.condition(place)}) {{", one, "} else {", other, tail)

    def groups(self, place):
        """Each run of warps has a barrier of its own, and passes it as often as it likes."""
        size, target = self.pick("64", "128", "max(warpSize, 32)"), self.variable()
        inside = replace(place, depth=place.depth + 1, whole_block=False, jumps=())
        wait = self.pick("named_sync(id, count);", f"c += named_count(id, count, {target} & 1);")
        head = (
            f"{{ const unsigned id = 1 + t / {size}, first = t / {size} * {size};"
            f" const unsigned members = min(threads - first, unsigned({size}));"
            f" const unsigned count = (members {_WHOLE_WARPS};"
            f" for (unsigned k = 0; k < {self.pick('1', 'id % 3', 'n % 4')}; k++) {{"
            f" tile[t] = {self.value(place, 1)}; {wait}"
            f" {target} += tile[first + {self.linear(place)} % members]; named_sync(id, count);"
        )
        return Statement(head, self.block(inside, 1), tail="}} __syncthreads();")

    def handover(self, place):
        """The first warps write and only signal, and the others wait for that."""
        inside = replace(place, depth=place.depth + 1, whole_block=False, jumps=())
        count = f"(threads {_WHOLE_WARPS}"
        head = f"if (t < 64) {{ tile[t] = {self.value(place, 1)}; named_arrive(15, {count});"
        middle = f"}} else {{ named_sync(15, {count}); {self.variable()} += tile[t % 64];"
        return Statement(
            head, self.block(inside, 1), middle, self.block(inside, 1), "} __syncthreads();"
        )

    def some_tiles(self, place):
        head = (
            f"if (t / 64 % 2 == u % 2) {{ tile[t] = {self.value(place, 1)}; sync_tile();"
            f" {self.variable()} += tile[t & ~33]; sync_tile();"
        )
        inside = replace(place, depth=place.depth + 1, whole_block=False, jumps=())
        return Statement(head, self.block(inside, 1), tail="} __syncthreads();")
