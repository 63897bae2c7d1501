"""Kernels that read and write memory in the patterns that windows, tables and gathers serve.

The vectorizer guesses some of these patterns, so some are made to look like one and then stray.
The input lies between two pages that fault, and some accesses go right up to them.
"""

from kernels import CELLS, INPUT_SIZE, KernelWriter, Statement

INPUT_BYTES = 4 * INPUT_SIZE
ELEMENTS = {"unsigned char": 1, "unsigned short": 2, "unsigned": 4, "unsigned long long": 8}


class AccessWriter(KernelWriter):
    def __init__(self, seed, short=False):
        super().__init__(seed, short)
        self.exchanges, self.stray_barriers, self.races = True, False, False
        self.deepest = 1

    def statement(self, place):
        kinds = [self.shared_records, self.blocked_load, self.blocked_store, self.lookup] * 2
        kinds += [self.at_an_edge] * 2 + [self.gather, self.private_array, self.far_records]
        if place.depth < self.deepest:
            kinds += [self.branch] * 3 + [self.loop, self.strided_loop, self.filter_loop]
        if place.whole_block:
            kinds.append(self.blocked_exchange)
            kinds += [self.collective] * self.collectives
        return self.pick(*kinds)(place)

    def element(self):
        return self.pick(*ELEMENTS.items())

    def add_up(self, terms):
        target = self.variable()
        return " ".join(f"{target} = {target} * 5 + fold({term});" for term in terms)

    def thread(self, place):
        """A number below 1,000, which mostly counts up along a vector."""
        shifted = f"(t + {self.uniform(place)} % 64)"
        return self.pick("t", "g", "int(t)", "int(g)", "size_t(g)", shifted, "(600 - g)", "(t ^ 1)")

    def shared_records(self, place, thread=None):
        """Several lanes read one record of an odd size, as with quantised blocks."""
        (element, size), thread = self.element(), thread or self.thread(place)
        sharers, count = self.pick(2, 4, 4, 8, 16, 3), self.pick(1, 2, 4)
        record = self.pick(1, 3, 9, 17, 5) if size < 4 else self.pick(1, 3, 5)
        sharers = max(sharers, 4 * (record * size > 18))
        index = f"{thread} / {sharers} * {record} + {thread} % {sharers} * {self.pick(0, 1, 2)}"
        terms = (f"((const {element}*)in)[{index} + {k}]" for k in range(count))
        return Statement(self.add_up(terms))

    def strided_loop(self, place):
        i, step = self.name("i"), self.pick("64", "threads", "7 + t % 2")
        head = f"for (int {i} = t / 2; {i} < int(n); {i} += {step}) {{"
        return Statement(head, [self.shared_records(place, i)], tail="}")

    def filter_loop(self, place):
        """Few lanes pass both tests, or most do."""
        i, (first, second) = self.name("i"), (self.pick("% 9 == 0", "% 9") for _ in range(2))
        head = (
            f"for (unsigned {i} = 0; {i} < n % 7; {i}++) if (in[g + {i}] {first}) {{"
            f" c += in[b % 3000]; if (in[g + c % 99] {second}) {{"
        )
        scatter = Statement(f"out[(3 + a % 4) * total + g] += {i};")
        return Statement(head, [self.gather(place), scatter], tail="}}")

    def fields(self, most):
        """How many elements a record has, and those of them that are used."""
        count = self.random.randint(2, max(most, 2))
        return count, [k for k in range(count) if not k or self.random.random() < 0.9]

    def blocked_load(self, place):
        element, size = self.element()
        count, used = self.fields(min(64 // size, 20))
        thread = f"({self.thread(place)} {self.pick('% 256', '& 255')})"
        thread = self.pick("t", "int(t)", "(255 - t)", thread, f"({self.variable()} % 256)")
        return Statement(
            self.add_up(f"((const {element}*)in)[{thread} * {count} + {k}]" for k in used)
        )

    def blocked_store(self, place):
        """Into the 16 bytes that each thread has after its cells."""
        element, size = self.element()
        (_, used), value = self.fields(16 // size), self.value(place, 1)
        thread = self.pick("g", "int(g)", "size_t(g)")
        to = f"(({element}*)(out + {CELLS} * total))[{thread} * {16 // size}"
        return Statement(" ".join(f"{to} + {k}] = {value} + {k};" for k in used))

    def blocked_exchange(self, place):
        """Records of any length go into shared memory, and come out striped."""
        (element, size), cells = self.element(), self.name("cells")
        (count, used), thread = self.fields(min(32 // size, 9)), self.pick("t", "int(t)")
        stores = "".join(f"{cells}[{thread} * {count} + {k}] = a + {k} * t; " for k in used)
        striped = [f"{cells}[{k} * threads + t]" for k in range(count)]
        return Statement(
            f"{{ __shared__ {element} {cells}[256 * {count}]; {' = '.join(striped)} = 7;"
            f" __syncthreads(); if ({self.pick('true', self.condition(place))}) {{ {stores}}}"
            f" __syncthreads(); {self.add_up(striped)} __syncthreads(); }}"
        )

    def lookup(self, place):
        (element, size), x = self.element(), self.value(place, 1)
        length = self.pick(4, 16, 50, 64, 128, 256, 300)
        index = self.pick(f"{x} % {length}", f"min({x}, {length - 1}u)")
        index = self.pick(index, index, f"{x} % 4 * {length // 4} + b % {length // 4}")
        start = self.pick("0", "u", f"{4096 // size} - u", f"{INPUT_BYTES // size - length}")
        own = f"((const {element}*)in + {start})[{index}]"
        shared = f"((const {element}*)tile)[{x} % (threads * 4 / {min(size, 4)}) / {size // 8 + 1}]"
        shared = "tile[a % threads]" if size == 8 else shared
        return Statement(
            self.add_up([self.pick(own, own, own, shared, f"table[{x} % (n % 8 + 1)]")])
        )

    def gather(self, place):
        (element, size), x = self.element(), self.value(place, 1)
        index = self.pick(f"{x} % (n * 7)", f"int({x} % (n * 3)) * 2", f"{x} % 1000 + b % 900")
        start = self.pick("0", "u", "1", f"{INPUT_BYTES // size} - 2048")
        return Statement(self.add_up([f"((const {element}*)in + {start})[{index}]"]))

    def far_records(self, place):
        """Neighbouring elements from a place that data decides."""
        (element, _), start = self.element(), self.name("start")
        terms = (f"(({element}*)in)[{start} + {k}]" for k in range(self.pick(2, 4, 6, 8, 16)))
        index = f"in[{self.value(place, 1)} % {INPUT_SIZE}] % 200 * {self.pick(1, 8)}"
        return Statement(f"{{ size_t {start} = {index}; {self.add_up(terms)} }}")

    def private_array(self, place):
        (element, _), length, own = self.element(), self.pick(2, 3, 7, 12, 20), self.name("own")
        x, y = self.value(place, 1), self.value(place, 1)
        reads = (f"{own}[{index}]" for index in (f"a % {length}", length, f"u % {length}"))
        return Statement(
            f"{{ {element} {own}[{length} + 1] = {{1, 2}}; {own}[{x} % {length} + 1] = b;"
            f" if ({self.condition(place)}) {own}[{length} - int({y} % {length})] += a;"
            f" {self.add_up(reads)} }}"
        )

    def at_an_edge(self, place):
        """Only the idle lanes, or the table's unused entries, lie outside the input."""
        (element, size), step = self.element(), self.pick(1, 1, 2, 3, 4)
        first, end = f"((const {element}*)in)", f"((const {element}*)in + {INPUT_BYTES // size})"
        thread, count = self.pick("int(t)", "int(t / 2)"), self.pick("int(n % 50)", "int(u + 1)")
        few = f"({self.value(place, 1)} % 256)"
        guard, term = self.pick(
            (f"{thread} < {count}", f"({end} - {count} * {step})[{thread} * {step} + {step - 1}]"),
            (f"{thread} >= {count}", f"{first}[({thread} - {count}) * {step}]"),
            (f"{few} < {count}", f"({end} - {count})[{few}]"),
            (f"{few} >= {count}", f"{first}[int({few}) - {count}]"),
        )
        return Statement(f"if ({guard}) {{ {self.add_up([term])} }}")
