"""Random CUDA kernels that end, and have no undefined behaviour and no race that a GPU loses.

A thread reads the input anywhere, but writes only cells of its own. Shared memory changes hands
only at barriers that the whole block reaches, and a collective gets the mask of exactly the lanes
that reach it.
"""

import random
from dataclasses import dataclass, field, replace

INPUT_SIZE = 4096
CELLS = 8  # of the output, for each thread
SUMS = 64  # cells ahead of the output, which all threads share
WORDS = 512  # of scratch memory for a statement that waits, which is one for each thread
SCRATCH_CELLS = 8 * WORDS

# The fewest and most statements of a kernel, and how deep they nest.
_SIZES = (((4, 9), 3), ((2, 5), 2), ((2, 4), 1), ((2, 4), 1))
_SHORT_SIZES = (((1, 1), 2), ((1, 2), 1), ((1, 2), 1))


@dataclass
class Statement:
    """`head { body } middle { other } tail`, or a line of its own if it has no body."""

    head: str
    body: list["Statement"] | None = None
    middle: str = ""
    other: list["Statement"] = field(default_factory=list)
    tail: str = ""

    def lines(self):
        yield self.head
        for part, after in ((self.body or [], self.middle), (self.other, self.tail)):
            for statement in part:
                yield from ("  " + line for line in statement.lines())
            if after:
                yield after


@dataclass(frozen=True)
class Place:
    """What a statement may do where it stands."""

    depth: int = 0
    whole_block: bool = True  # every thread that has not returned comes here, equally often
    mask: str | None = "ALL"  # names the lanes that come here, if known
    jumps: tuple[str, ...] = ()
    counters: tuple[str, ...] = ()


class KernelWriter:
    declarations = ""  # that its kernels need

    def __init__(self, seed, short=False):
        """A `short` kernel has one or two statements, which may hold others."""
        self.random = rng = random.Random(seed)
        self.names = 0
        # Barriers under divergent control put the block out of step, which rules the others out.
        self.stray_barriers = rng.random() < 0.15
        self.collectives = not self.stray_barriers and rng.random() < 0.5
        self.exchanges = not self.stray_barriers and rng.random() < 0.6
        self.rows = rng.random() < 0.4
        self.races = rng.random() < 0.15
        self.returns = not self.races
        # The compiler has forms that only small kernels get.
        self.length, self.deepest = rng.choice(_SHORT_SIZES if short else _SIZES)

    def kernel(self):
        return self.block(Place(), self.random.randint(*self.length))

    def pick(self, *choices):
        return self.random.choice(choices)

    def name(self, prefix):
        self.names += 1
        return f"{prefix}{self.names}"

    # Expressions, all of type unsigned

    def constant(self):
        return f"{self.pick(0, 1, 2, 3, 4, 7, 8, 15, 16, 31, 32, 33, 63, 64, 100, 255, 256)}u"

    def uniform(self, place):
        return self.pick("n", "u", "blockIdx.x", "blockDim.x", self.constant(), *place.counters)

    def linear(self, place, depth=2):
        """A value that tends to have a stride."""
        if depth == 0 or self.random.random() < 0.25:
            return self.pick("t", "g", "s", "threadIdx.x", "threadIdx.y" if self.rows else "g")
        a, k, u = self.linear(place, depth - 1), self.constant(), self.uniform(place)
        return self.pick(
            f"({a} + {u})", f"({a} + {k})", f"({u} - {a})", f"({a} - {k})", f"({a} * {k})",
            f"({a} << {self.pick(1, 2, 27)})", f"({a} >> {self.pick(1, 3, 5, 6)})",
            f"({a} & {k})", f"({a} & ~{k})", f"({a} | {k})", f"({a} ^ {k})",
            f"({a} / ({u} + 40))", f"({a} % ({u} + 40))", f"min({a}, {u} + 50)", f"max({a}, {u})",
            f"unsigned(int({a} - 70) / int({u} % 99 + 33))",
            f"unsigned(int({a} - 70) % int({u} % 99 + 33))",
            f"unsigned(max(int({a} - 20), 0))", f"unsigned(int({a} - 40) >> 5)",
            f"unsigned((unsigned char)({a} + 250))", f"unsigned((signed char)({a} + 100))",
            f"({a} + {self.linear(place, depth - 1)})",
        )  # fmt: skip

    def load(self, place):
        index, scale = self.linear(place), self.pick(1, 1, 1, 2, 3, 4, 5)
        narrow = f"(short)({index} + 32700)", f"(unsigned char)({index})", f"(signed char)({index})"
        return self.pick(
            f"in[{index} % {INPUT_SIZE}]",
            f"in[min({index}, {INPUT_SIZE - 1}u)]",
            f"({index} < 700 ? in[{index} * {scale}] : 5u)",
            f"({index} - 9 < 700 ? in[2000 - int({index} - 9)] : 6u)",
            f"middle[{self.pick(*narrow)} / {self.pick(16, 32)}]",
            f"middle[{self.pick(*narrow[1:])}]",
            f"({index} - 9 < n ? in[{index} - 9] : 7u)",
            f"(t - {scale} < n ? in[t - {scale}] : 8u)",
            f"((const unsigned char*)in)[{index} % {INPUT_SIZE}]",
            f"unsigned(((const short*)in)[{index} % {INPUT_SIZE}])",
            f"unsigned(((const unsigned long long*)in)[{index} % 2048] >> 20)",
            f"in[{self.variable()} % {INPUT_SIZE}]",
            f"fold4(((const uint4*)in)[{index} % 1024])",
            f"fold4(((const uint4*)in)[{self.variable()} % 1024])",
            f"fold4(((const ushort4*)in)[{self.pick('g', 't', '300 - t')}])",
            "(in[3 * (size_t)g] * 5 + in[3 * (size_t)g + 1])",
            f"fold4(((const uint4*)in)[{self.uniform(place)} % 1024])",
            f"in[{self.grouped()}]",
            f"in[{self.grouped()}]",
            f"in[g / {self.pick(8, 16)} * 3]",
            f"in[{self.pick('g & (n - 39)', 'g & ((1 << u % 9) - 1)', '~g + 600', 'g | 1024')}]",
            "*p",
        )

    def grouped(self):
        """An index that is consecutive only within runs of lanes."""
        run = self.pick(8, 16, 32)
        return f"g / {run} * {2 * run} + g % {run}"

    def variable(self):
        return self.pick("a", "b", "c")

    def value(self, place, depth=2):
        roll = self.random.random()
        if depth == 0 or roll < 0.15:
            return self.pick(self.variable(), self.variable(), self.uniform(place), "t", "s")
        if roll < 0.3:
            return self.load(place)
        if roll < 0.4:
            return self.linear(place)
        x, y = self.value(place, depth - 1), self.value(place, depth - 1)
        return self.pick(
            f"({x} + {y})", f"({x} - {y})", f"({x} * {y})", f"({x} ^ {y})", f"({x} & {y})",
            f"({x} >> ({y} & 31))", f"({x} << ({y} & 31))", f"({x} / ({y} | 1))",
            f"({y} ? {x} % {y} : 9u)", f"unsigned(int({x}) / (int({y} & 255) + 1))",
            f"unsigned(__popc({x}) + __clz({y}))", f"__umulhi({x}, {y})",
            f"unsigned(((unsigned long long){x} << 20) / ({y} | 1))",
            f"fold((((long long){x} << {self.pick(0, 20, 21)}) - {self.pick(0, 0, 99)})"
            f" {self.pick('/', '%')} {self.pick('7', f'(({y} | 1ll) << {self.pick(0, 20)})')})",
            f"unsigned(__fmaf_rn({x} & 1023, 0.37f, {y} & 255))",
            f"({self.condition(place, depth - 1)} ? {x} : {y})",
            f"unsigned(rsqrtf(1 << {x} % 8 * 2) * 1024)",
            f"local[{x} % 6]", f"recurse({x} % 4, {y})",
        )  # fmt: skip

    def condition(self, place, depth=1):
        comparison = self.pick("<", "<=", ">", ">=", "==", "!=")
        return self.pick(
            f"({self.linear(place, 1)} {comparison} {self.uniform(place)})",
            f"(int({self.linear(place, 1)}) {comparison} int({self.constant()}))",
            f"({self.value(place, depth)} % {self.pick(2, 3, 5)} == 0)",
            f"({self.value(place, depth)} & {self.pick(1, 4, 6)})",
            self.uniform_condition(place),
        )

    def uniform_condition(self, place):
        counters = place.counters if place.whole_block else ()
        return f"(({self.pick('n', 'u', 'blockIdx.x', *counters)} + {self.constant()}) % 3 != 0)"

    # Statements

    def block(self, place, length=None):
        length = length or self.random.randint(1, 3)
        return [self.statement(place) for _ in range(length)]

    def statement(self, place):
        kinds = [self.assignment] * 4 + [self.store] * 2 + [self.jump] * (1 + len(place.jumps))
        kinds += [self.report, self.library, self.atomic]
        if place.depth < self.deepest:
            kinds += (
                [self.branch] * 3 + [self.loop] * 2 + [self.switch, self.goto, self.walk, self.row]
            )
        if self.stray_barriers or (self.exchanges and place.whole_block):
            kinds += [self.barrier] * 3
        if self.exchanges and place.whole_block:
            kinds += [self.shared_atomic] * 5
        if self.exchanges and self.races and place.depth == 0:
            kinds += [self.hidden_race] * 8
        if self.collectives and place.mask:
            kinds += [self.collective] * 3
        return self.pick(*kinds)(place)

    def assignment(self, place):
        target, value = self.variable(), self.value(place)
        return Statement(self.pick(
            f"{target} = {value};", f"{target} += {value};", f"{target} = {target} * 31 + {value};",
            f"s += {self.uniform(place)};", f"s = {self.linear(place)};",
            f"local[{self.value(place, 1)} % 6] = {value};",
            f"p = in + {self.linear(place)} % 2048;", "if (p < in + 4000) p += u % 8;",
        ))  # fmt: skip

    def store(self, place):
        value, cell = self.value(place), self.random.randrange(3, CELLS - 1)
        return Statement(self.pick(
            f"out[{cell} * total + g] += {value};",
            f"out[{cell} * total + g] = {value};",
            f"((unsigned char*)(out + {cell} * total))[g * 4 + 1] = {value};",
            f"out[{CELLS} * total - 1 - g] ^= {value};",
            f"((ushort2*)(out + {cell} * total))[g] = make_ushort2({value}, b);",
            f"((uint4*)(out + {CELLS} * total))[g * 521 % total] = make_uint4({value}, a, b, c);",
            f"(out + {CELLS + 4} * total)[g / 16 * 32 + g % 16] = {value};",
            f"atomicMax(&sums[8], {value});",
            f"atomicAdd(&sums[{self.pick('0', f'{self.value(place, 1)} % 8')}], {value});",
        ))  # fmt: skip

    def atomic(self, place):
        """Atomics whose results no schedule can change."""
        value, own = self.value(place, 1), f"out[{self.random.randrange(3, CELLS - 1)} * total + g]"
        kind = self.pick("Add", "Sub", "Exch", "Min", "Max", "And", "Or", "Xor", "Inc")
        return Statement(self.pick(
            f"{self.variable()} += atomic{kind}(&{own}, {value});",
            f"{self.variable()} += atomicCAS(&{own}, 0, {value});",
            "atomicAdd(&sums[15], atomicAdd(&sums[48], 1) * 77);",
            f"*(volatile unsigned*)&{own} = {value}; c += *(volatile unsigned*)&{own};",
            f"{own} += {value}; __threadfence();",
        ))  # fmt: skip

    def library(self, place):
        """Types and operations that have a path of their own through the back end."""
        x, y, target = self.value(place, 1), self.value(place, 1), self.variable()
        own = f"out + {CELLS} * total + g * 521 % total * 4"
        return Statement(self.pick(
            f"{{ Record r = ((const Record*)in)[{x} % 500]; r.part[{y} % 5]++;"
            f" {target} += r.part[a % 5] + r.part[2]; }}",
            f"{{ unsigned char bytes[11]; memset(bytes, {x}, 11); memcpy(bytes + 4, &b, 4);"
            f" {target} += bytes[{y} % 11]; }}",
            f"{{ double d[3] = {{1, double({x}), 3}}; ((unsigned*)d)[{y} % 3 * 2] = a;"
            f" {target} += __double2loint(d[b % 3]); }}",
            f"{{ const unsigned* to[2] = {{p, local}}; {target} += *to[{x} % 2]; }}",
            f"{target} += __isShared({x} & 1 ? tile : in) + 2 * __isLocal({y} & 1 ? local : in)"
            " + 4 * __isConstant(a & 1 ? table : in) + 8 * __isShared(tile);",
            f"{target} += table[{x} % 8];",
            f"{target} += half_fma({x} & 0xbfff, {y} & 0xbfff);",
            f"{target} += unsigned(exp(double({x} % 9)) + fmodf({y} & 1023, 7.f));",
            f"{target} += __builtin_add_overflow({x}, {y}, &c) + abs(int({y}) / 2);",
            f"{{ Vector v = {{{x}, {y}, a, b}}; v = v * v; {target} += v[0] ^ v[1] ^ v[2]; }}",
            f"memcpy({own}, in + {x} % 2000, {self.pick('12', 'n % 16')});",
            f"assert({x} % 7 < n);",
            f"{target} += (a & 1 ? twice : thrice)({x});",
        ))  # fmt: skip

    def report(self, place):
        """One thread writes for its block, at an address that all lanes share."""
        value, record = self.value(place), "(sums + 16 + 16 * blockIdx.x)"
        index = self.pick("0", "1", "u % 2", "n & 1")
        store = self.pick(
            f"{record}[{index}] += {value};",
            f"((uint2*){record})[{index}] = make_uint2({value}, b);",
            f"((uint3*){record})[{index}] = make_uint3({value}, n, c);",
            f"((uchar4*){record})[{index}] = make_uchar4({value}, a, b, c);",
            f"((double2*){record})[{index}] = make_double2({value}, a * 0.5);",
            f"((uint4*)(sums + 16))[4 * blockIdx.x + u % 4] = make_uint4({value}, a, u, c);",
        )
        return Statement(f"if (t == u % threads) {store}")

    def jump(self, place):
        jump = self.pick("FINISH;" if self.returns else "c++;", *place.jumps * 3)
        return Statement(f"if ({self.condition(place)}) {jump}")

    def apart(self, place, **changes):
        return replace(place, depth=place.depth + 1, whole_block=False, mask=None, **changes)

    def branch(self, place):
        if self.random.random() < 0.3:
            head, inner = f"if ({self.uniform_condition(place)}) {{", place
            sides = [replace(inner, depth=place.depth + 1)] * 2
        elif self.collectives and place.mask and not place.jumps:
            taken, mask = self.name("taken"), self.name("mask")
            head = (
                f"{{ bool {taken} = {self.condition(place)};"
                f" auto {mask} = __ballot_sync({place.mask}, {taken}); if ({taken}) {{"
            )
            masks = mask, f"({place.mask} & ~{mask})"
            sides = [replace(self.apart(place), mask=mask) for mask in masks]
        else:
            head, sides = f"if ({self.condition(place)}) {{", [self.apart(place)] * 2
        other = self.block(sides[1]) if self.random.random() < 0.5 else []
        tail = "}}" if head.startswith("{") else "}"
        return Statement(head, self.block(sides[0]), "} else {", other, tail)

    def loop(self, place):
        i = self.name("i")
        inside = replace(place, depth=place.depth + 1, counters=(*place.counters, i))
        if place.whole_block and self.random.random() < 0.5:
            head = f"for (unsigned {i} = 0; {i} < {self.pick('2', 'n % 4', 'u % 3 + 1')}; {i}++) {{"
            return Statement(head, self.block(inside), tail="}")
        inside = self.apart(inside, jumps=(*place.jumps, "break;", "continue;"))
        inside = replace(inside, depth=place.depth + 1)
        head = self.pick(
            f"for (unsigned {i} = {self.value(place, 1)} % 5; {i} < 5; {i}++) {{",
            f"for (unsigned {i} = t; {i} < n; {i} += blockDim.x + 30) {{",
            f"for (unsigned {i} = 0; {i} < n % 5; {i}++) {{",
        )
        return Statement(head, self.block(inside), tail="}")

    def walk(self, place):
        """A loop over the whole grid, or over data that is the thread's own."""
        i, target = self.name("i"), self.variable()
        if self.random.random() < 0.3:
            head = f"for (unsigned {i} = {self.variable()} % 2000; in[{i}] % 4; {i}++) {{"
            step = (
                f"{target} += in[in[{i}] & {INPUT_SIZE - 1}]; if ({i} == {INPUT_SIZE - 1}) break;"
            )
            return Statement(head, [Statement(step)], tail="}")
        type, end = self.pick("unsigned", "int", "size_t"), self.pick("n", "n * 5", "u * 90")
        head = f"for ({type} {i}_ = g; {i}_ < {type}({end}); {i}_ += total) {{ unsigned {i} = {i}_;"
        inside = self.apart(place, counters=(*place.counters, i), jumps=())
        body = [self.pick(self.assignment, self.store, self.statement)(inside)]
        return Statement(head, [Statement(f"{target} += in[{i}_];"), *body], tail="}")

    def row(self, place):
        """A loop along a row of the input, as in a product of a matrix and a vector."""
        i, target = self.name("i"), self.variable()
        element = self.pick("unsigned", "unsigned", "short", "unsigned char", "unsigned long long")
        type, end = self.pick("int", "int", "unsigned", "size_t"), self.pick("n % 23", "u", "b % 9")
        start = self.pick(f"{self.linear(place)} % 100 * (n % 19)", f"{self.variable()} % 2000")
        step = self.pick(
            f"{target} = {target} * 3 + row{i}[at{i} + {i}];",
            f"if (row{i}[at{i} + {i}] & 2) {target} += in[{i}] / (a | 1);",
            f"{target} += in[{i} * {self.pick('(n % 99)', '128')} + t] + row{i}[at{i} + {i}];",
            f"{target} = {target} * {target} + {i};",
        )
        head = (
            f"{{ auto* row{i} = (const {element}*)in; {type} at{i} = {start}, end{i} = {end};"
            f" for ({type} {i} = {self.pick('0', '0', 'u % 3')}; {i} < end{i}; {i}++) {{"
        )
        return Statement(head, [Statement(step)], tail="}}")

    def switch(self, place):
        inside = self.apart(place)
        head = f"switch ({self.value(place, 1)} % 5) {{ case 0: case 3: {{"
        middle = self.pick("} break; case 1: {", "} case 1: {")
        return Statement(head, self.block(inside), middle, self.block(inside), "} default: c++; }")

    def goto(self, place):
        """A jump out of anything, or into the middle of a cycle, which makes it irreducible."""
        label = self.name("label")
        if self.random.random() < 0.5:
            inside = self.apart(place, jumps=(*place.jumps, f"goto {label};"))
            return Statement("{", self.block(inside), tail=f"}} {label}:;")
        inside, fuel = self.apart(place), self.name("fuel")
        return Statement(
            f"{{ unsigned {fuel} = {self.value(place, 1)} % 3;"
            f" if ({self.condition(place)}) goto {label}; {label}_top: {{",
            self.block(inside),
            f"}} {label}: {{",
            self.block(inside),
            f"}} if ({fuel}--) goto {label}_top; }}",
        )

    def barrier(self, place):
        target = self.variable()
        if self.stray_barriers or self.random.random() < 0.3:
            return Statement(f"{target} += __syncthreads_count({self.condition(place)});")
        if self.random.random() < 0.25:
            update = f"atomicAdd(&tile[{self.value(place, 1)} % threads], {self.value(place)});"
        else:
            update = f"tile[t] = {self.value(place)};"
        read = f"{target} += tile[{self.linear(place)} % threads];"
        if self.random.random() < 0.3:
            cells = (self.pick("threadIdx.x", "threadIdx.y", "t") for _ in range(10))
            chain = "".join(f"f = __fmaf_rn(f, 0.75f, tile[{cell}] & 255); " for cell in cells)
            read = f"{{ float f = {target} & 255; {chain}{target} = f; }}"
        if self.random.random() < 0.1:
            update = f"tile[t] = {self.value(place)}; sync_tile(); c += tile[t & ~33]; sync_tile();"
        return Statement(f"{update} __syncthreads(); {read} __syncthreads();")

    def shared_atomic(self, place):
        kind = self.pick("Add", "Sub", "Min", "Max", "And", "Or", "Xor")
        cell, value = (
            self.pick("0", "u % threads", f"{self.linear(place)} % threads"),
            self.value(place, 1),
        )
        update = self.pick(
            f"atomic{kind}(&tile[{cell}], {value});",
            f"c += atomic{self.pick(kind, 'Exch')}(&tile[t], {value});",
            "atomicAdd(&sums[49], atomicAdd(&tile[0], 3));",
            f"tile[t] = 0; __syncthreads(); atomicAdd((float*)&tile[t], float({value} & 255));",
        )
        return Statement(f"{update} __syncthreads(); a += tile[t]; __syncthreads();")

    def hidden_race(self, place):
        """One that a GPU never loses, so that both executors owe its result."""
        target, first, second = self.variable(), self.value(place, 1), self.value(place, 1)
        cell = self.pick("0", "threads - 1", "u % threads")
        body = self.pick(
            f"tile[t] = {first}; __syncthreads(); {target} += tile[{cell}]; tile[t] = {second};",
            f"tile[t] = {first}; __syncthreads(); for (unsigned k = 0; k < n % 9 && k < threads;"
            f" k++) {target} += tile[k]; if (t % 3 == 0) tile[t] = {second};",
        )
        if not self.rows:
            body = self.pick(body, body, f"tile[t] = {first}; {target} += tile[t & ~1];")
        return Statement(f"{body} __syncthreads();")

    def collective(self, place):
        mask, value, lane = place.mask, self.value(place, 1), self.pick("1", "3", "u", "t * 5", "b")
        if mask == "ALL" and self.random.random() < 0.02:
            return Statement(f"{self.variable()} += matrix_product({value}, b);")
        segment = self.pick("warpSize", "warpSize", "8", "4")
        shuffle = self.pick("__shfl_sync", "__shfl_up_sync", "__shfl_down_sync", "__shfl_xor_sync")
        call = self.pick(
            f"named({mask}, {shuffle}, {value}, ({lane}) % {segment}, {segment})",
            f"named({mask}, {shuffle}, {value}, ({lane}) % {segment}, {segment})",
            f"fold(__ballot_sync({mask}, {self.condition(place)}))",
            f"__any_sync({mask}, {self.condition(place)})",
            f"__all_sync({mask}, {self.condition(place)})",
            f"fold(__match_any_sync({mask}, {value} % 5))",
            f"__reduce_{self.pick('add', 'min', 'max', 'xor')}_sync({mask}, {value})",
            f"named({mask}, __shfl_sync, {value}, {self.pick('0', 'u % 8')}, warpSize)",
            f"(__syncwarp({mask}), 1)",
            f"__all_sync(__activemask(), {value} % 7 < n)",
        )
        return Statement(f"{self.variable()} += {call};")


class BlockWriter(KernelWriter):
    """Kernels with shared memory and no warp function, which therefore take a forced variant."""

    def __init__(self, seed, short=False):
        super().__init__(seed, short)
        self.exchanges, self.collectives, self.stray_barriers = True, False, False
