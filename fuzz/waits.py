"""Kernels whose threads wait for one another: at locks, semaphores, queues and flags.

Any fair schedule gives the same result, since all that a lock guards is a sum. A flag is awaited
only where every thread of the grid comes, once.
"""

from kernels import SCRATCH_CELLS, WORDS, KernelWriter, Place, Statement


class WaitWriter(KernelWriter):
    def __init__(self, seed, short=False):
        super().__init__(seed, short)
        self.stray_barriers, self.returns = False, self.random.random() < 0.3
        self.collectives &= self.random.random() < 0.5
        self.deepest, self.cells, self.wait_rate = min(self.deepest, 2), 0, 0.2

    def kernel(self):
        statements = super().kernel()
        statements.insert(self.random.randint(0, len(statements)), self.wait(Place()))
        return statements

    def statement(self, place):
        has_room = self.cells + 2 * WORDS <= SCRATCH_CELLS
        waits = has_room and self.random.random() < self.wait_rate
        return self.wait(place) if waits else super().statement(place)

    def wait(self, place):
        kinds = [self.lock, self.lock_pool, self.back_off, self.swap, self.queue, self.table]
        if place.depth == 0 and not self.returns:
            kinds += [self.chain] * 2 + [self.grid_barrier] * 3 + [self.warp_chain] * 2
        return Statement(f"{{ {self.pick(*kinds)(place)} }}")

    def words(self):
        """Declares `w`, words that no other statement uses. The compiler may not see which."""
        self.cells += WORDS
        start = f"scratch + {self.cells - WORDS}"
        return f"unsigned* w = {self.pick(start, start, f'hidden({start}, n)')};"

    def critical(self, place):
        add = f"atomicAdd(&sums[9], {self.value(place, 1)});"
        return self.pick(add, add, f"{add} __threadfence();")

    def lock(self, place):
        cell = f"&w[{self.pick('0', 't % 3', 'blockIdx.x')}]"
        take = self.pick(
            f"atomicCAS({cell}, 0, 1) == 0", f"!atomicExch({cell}, 1)", f"!atomicOr({cell}, 1)",
            f"atomicAdd({cell}, 1) == 0",
        )  # fmt: skip
        held = f"{self.critical(place)} atomicExch({cell}, 0);"
        return self.words() + self.pick(
            f"while (!({take})) {{ {self.pick('', '', '__nanosleep(1);')} }} {held}",
            f"for (bool done = false; !done;) if ({take}) {{ {held} done = true; }}",
        )

    def lock_pool(self, place):
        return (
            f"{self.words()} unsigned slot = {self.linear(place)} % 4;"
            " while (atomicCAS(&w[slot], 0, 1)) slot = (slot + 1) % 4;"
            f" {self.critical(place)} atomicExch(&hidden(w, n)[slot], 0);"
        )

    def back_off(self, place):
        """Attempts that are undone when they fail. Nothing in them makes a warp go in step."""
        limit = self.pick(1, 4, 7)
        take = self.pick(
            f"while (atomicAdd(w, 1) >= {limit}) atomicSub(w, 1);",
            f"for (auto k = atomicAdd(w, 1); k >= {limit}; k = atomicAdd(w, 1)) atomicSub(w, 1);",
            "for (;;) if (!atomicCAS(w + 1, 0, 1)) {"
            " bool both = !atomicCAS(w, 0, 1); atomicExch(w + 1, 0); if (both) break; }",
        )
        return f"{self.words()} {take} {self.critical(place)} atomicSub(w, 1);"

    def swap(self, place):
        return (
            f"unsigned add = {self.value(place, 1)}, *cell = &sums[10 + {self.pick('0', 't % 2')}];"
            " unsigned seen = 0, expected;"
            " do seen = atomicCAS(cell, expected = seen, seen + add); while (seen != expected);"
        )

    def queue(self, _):
        work = self.pick("atomicAdd(&sums[12], in[item]);", "atomicMax(&sums[13], in[item]);")
        end = self.pick("n", "n * 9")
        return f"{self.words()} for (unsigned item; (item = atomicAdd(w, 1)) < {end};) {work}"

    def table(self, place):
        """Counts the distinct keys."""
        return (
            f"{self.words()} unsigned key = {self.value(place, 1)} % 500 + 1, found;"
            f" unsigned slot = key % {self.pick(7, WORDS)};"
            " while ((found = atomicCAS(&w[slot], 0, key)) && found != key)"
            f" slot = (slot + 1) % {WORDS}; if (!found) atomicAdd(&sums[14], key);"
        )

    def poll(self, cell):
        return self.pick(
            f"atomicAdd({cell}, 0)", f"atomicAdd({cell}, n % 2 - 1)", f"atomicCAS({cell}, 0, 0)",
            f"*(volatile unsigned*)({cell})", f"*(volatile unsigned*)({cell})",
        )  # fmt: skip

    def chain(self, place):
        """Each thread waits for a later or an earlier one, which may be in another block."""
        other = f"g {self.pick('+', '-')} {self.pick(1, 5, 32, 'threads')}"
        read = self.poll(f"w + ({other})")
        loop = self.pick(
            f"while (!(got = {read})) {{}}",
            f"unsigned box[2] = {{}}; while (!(got = box[1])) box[n % 2] = {read};",  # n is odd
        )
        if self.random.random() < 0.3:  # it tells the next from inside its loop
            return (
                f"{self.words()} for (unsigned got = 0; !got;) {{"
                f" got = {other} < total ? {read} : 1; if (got) {{ {self.variable()} += got;"
                f" *(volatile unsigned*)&out[3 * total + g] = got; __threadfence();"
                f" *(volatile unsigned*)(w + g) = (got * 3 + {self.value(place, 1)}) | 1; }} }}"
            )
        return (
            f"{self.words()} unsigned got = 1; if ({other} < total) {{ {loop} }}"
            f" atomicExch(w + g, (got * 3 + {self.value(place, 1)}) | 1); {self.variable()} += got;"
        )

    def warp_chain(self, place):
        """Each warp waits for another, as a whole or by one lane, and then uses its lanes."""
        warps, own = "(threads + 63) / 64", "blockIdx.x * 4 + t / 64"
        other = self.pick("me + 1", "me - 1", "me + 4", "me - 4")
        read = "*(volatile unsigned*)(w + from)"
        loop = self.pick(
            f"while (!(got = {read})) {{}}",
            f"do got = {read}; while (__any_sync(ALL, !got));",
            f"if (t % warpSize == 0) while (!(got = {read})) {{}} got = __shfl_sync(ALL, got, 0);",
        )
        return (
            f"{self.words()} unsigned got = 1, me = {own}, from = {other};"
            f" if (from < 4 * gridDim.x && from % 4 < {warps}) {{ {loop} }}"
            f" if (t % 64 == 0) atomicExch(w + me, (got * 3 + {self.value(place, 1)}) | 1);"
            f" {self.variable()} += __reduce_add_sync(ALL, got + t);"
        )

    def grid_barrier(self, _):
        """What one thread polls reaches the others by way of memory, a vote or a shuffle."""
        read = self.poll("w")
        loop = self.pick(
            f"while ({read} < total) {{}}",
            f"if (t == 0) while ({read} < total) {{}} __syncthreads();",
            f"while (__syncthreads_or(t == u % threads && {read} < total)) {{}}",
            f"while (__shfl_sync(ALL, t % warpSize ? 0 : {read}, 0) < total) {{}}",
            f"__shared__ unsigned seen; unsigned all; do {{ if (t == 0) seen = {read};"
            " __syncthreads(); all = seen; __syncthreads(); } while (all < total);",
        )
        arrive = "atomicAdd(w + 1, a); atomicAdd(w, 1);"
        return f"{self.words()} {arrive} {loop} {self.variable()} += atomicAdd(w + 1, 0);"
