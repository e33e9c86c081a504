"""Random kernels whose 32-bit offsets also feed hashes, guards, overloads and whatever else a fix could disturb.

Every access to `x` lies in the row of its block or beyond. All other values go to `see`, which notes type and bits.
"""

import random

PRELUDE = """\
#include <algorithm>
#include <cstdint>
#define PLUS(a, b) ((a) + (b))
#define AT(r, c) ((r) * cols + (c))
#define SEE_TWICE(v) do { see(v); see((v) ^ 1); } while (0)
template <class T> __device__ void see(T value);
__device__ int which(int), which(unsigned), which(long), which(unsigned long), which(float);
"""

TYPES = ["int", "unsigned", "int", "uint32_t", "int32_t", "unsigned int"]
SMALL = [
    "threadIdx.x", "lane", "dx", "3", "pad", "(threadIdx.x - pad)", "(threadIdx.x + dx)", "(lane - 2)", "left",
    "threadIdx.x * step", "lane * step", "(lane ? threadIdx.x : -1)", "(unsigned)dx", "threadIdx.x % 4", "-lane",
    "~threadIdx.x", "~lane",
]  # fmt: skip
LARGE = ["seed", "2654435761u", "0x9e3779b9", "1103515245", "(int)seed"]
BOUNDS = ["n", "cols", "rows * cols", "total", "n - 1", "0", "count"]


class Kernel:
    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        self.name = f"k{seed}"
        self.outside: list[str] = []
        self.body: list[str] = []
        self.offsets: list[str] = []
        self.names = 0

    def pick(self, *choices: str) -> str:
        return self.random.choice(choices)

    def fresh(self, stem: str) -> str:
        self.names += 1
        return f"{stem}{self.names}"

    def offset(self) -> str:
        return self.pick(*self.offsets)

    def product(self) -> str:
        form = self.random.randrange(12)
        if form == 0:
            name = self.fresh("start")
            signature = f"__device__ {self.pick(*TYPES)} {name}(int row, int cols)"
            self.outside += [f"{signature};", f"{signature} {{ return row * cols; }}"]
            return f"{name}(blockIdx.x, cols)"
        if form == 1:
            name = self.fresh("start")
            self.body.append(f"auto {name} = [&](int r) {self.pick('', '-> int ')}{{ return r * cols; }};")
            return f"{name}(row)"
        return self.pick(
            "blockIdx.x * cols", "row * cols", "cols * row", "(int)blockIdx.x * cols", "1 * row * cols",
            "(row * 2 + 1) * cols", "AT(row, lane)", "row * (cols + pad)", "int(row * pitch)", "row * rows * cols",
        )  # fmt: skip

    def moved(self, offset: str) -> str:
        small = self.pick(*SMALL)
        return self.pick(
            f"{offset} + {small}", f"{offset} + {small}", f"{small} + {offset}", f"{offset} - {small}",
            f"PLUS({offset}, {small})", f"lane < 2 ? {offset} : {offset} + {small}", f"({offset} + 3) & ~3",
            f"max({offset}, {self.offset()})", f"std::max({offset}, {offset})", f"(int)({offset} + {small})",
            f"{offset} * 2", f"({offset} + 7) & ~7u",
        )  # fmt: skip

    def declare(self, value: str) -> None:
        name, kind = self.fresh("at"), self.pick(*TYPES)
        form = self.random.randrange(12)
        if form == 0:
            before, after = self.fresh("before"), self.fresh("after")
            self.body.append(f"{kind} {before} = cols - threadIdx.x - 99, {name} = {value}, {after} = {name} * seed;")
            self.body.append(f"see({before} > 0); see({before}); see({after});")
        elif form == 1:
            self.body.append(f"const {kind} {name}{{static_cast<{kind}>({value})}};")
        elif form == 2:
            self.body.append(f"{self.pick('', 'const ')}auto {name} = {value};")
        elif form == 3:
            self.body.append(f"{kind} {name};\n  {name} = {value};\n  {name} += {self.pick(*SMALL)};")
        elif form == 4:
            self.outside.append(f"using {self.name}_{name}_t = {kind};")
            self.body.append(f"const {self.name}_{name}_t {name} = {value};")
        elif form == 5:
            self.body.append(f"{kind} {name}[1];\n  {name}[0] = {value};")
            name += "[0]"
        else:
            self.body.append(f"{self.pick('', 'const ')}{kind} {name} = {value};")
        self.offsets.append(name)

    def value(self, depth: int) -> str:
        """Any expression of an offset."""
        if depth == 0:
            return self.offset()
        inner = self.value(depth - 1)
        other = self.pick(self.pick(*SMALL), self.pick(*LARGE), self.offset())
        return self.pick(
            f"({inner} + {other})", f"({inner} - {other})", f"({other} - {inner})", f"({inner} * {other})",
            f"({inner} ^ {other})", f"({inner} & {other})", f"({inner} | {other})", f"({inner} >> 3)",
            f"({inner} >> 16)", f"({inner} << 27)", f"({inner} / 7)", f"({inner} % 7)", f"({inner} % cols)",
            f"(~{inner})", f"(-{inner})", f"min({inner}, {other})", f"(lane ? {inner} : {other})", f"(unsigned){inner}",
        )  # fmt: skip

    def condition(self) -> str:
        offset = self.offset()
        left = self.pick(offset, f"{offset} + {self.pick(*SMALL)}", f"{offset} - {self.offset()}", f"{offset} * 4")
        return f"{left} {self.pick('<', '<', '>=', '!=')} {self.pick(*BOUNDS, self.offset())}"

    def observe(self) -> None:
        value, name = self.value(self.random.randrange(4)), self.fresh("value")
        kind = self.pick(*TYPES, "auto", "float", "int64_t", "size_t", "short")
        self.body.append(self.pick(
            f"see({value});", f"SEE_TWICE({value});", f"see(which({value}));", f"see(sizeof({value}));",
            f"{kind} {name} = {value};\n  see({name});", f"see({value} * 0.5f);", f"see({self.condition()});",
            f"see([=] {{ return {value}; }}());", f"switch ({value}) {{ case 5: see(5); }}", f"see({value} + count);",
            f"unsigned {name} = {value};\n  {name} ^= {name} >> 16;\n  {name} *= seed;\n  see({name} < seed);",
            f"y[{value} * 2654435761u >> 24] = 1;", f"y[({self.offset()} * seed) % 61] = 1;",
        ))  # fmt: skip

    def access(self) -> None:
        offset, kind, name = self.offset(), self.pick(*TYPES), self.fresh("i")
        form = self.random.randrange(9)
        if form == 0:
            self.body.append(f"const {kind} end_{name} = {offset} + 20;")
            self.body.append(f"for ({kind} {name} = {offset}; {name} < end_{name}; {name} += 8) x[{name}] = 1;")
        elif form == 1:
            self.body.append(f"const {kind} by_{name} = gridDim.x * cols;")
            self.body.append(
                f"for ({kind} r = 0, {name} = {offset}; r < rows; ++r, {name} += by_{name}) "
                f"{{ x[{name}] = 1; see(r); }}"
            )
        elif form == 2:
            self.outside.append(f"__device__ void put_{name}(float *x, {kind} at) {{ x[at] = 1; see(at); }}")
            self.body.append(f"put_{name}(x, {offset});")
        elif form == 3:
            self.body.append(f"*(x + ({self.moved(offset)})) = 1;")
        elif form < 7:
            self.body.append(f"if ({self.condition()}) x[{offset}] = 1;")
        else:
            self.body.append(f"x[{self.moved(offset)}] = 1;")

    def add_neighbours(self) -> None:
        offset, name = self.offset(), self.fresh("near")
        other = self.pick(*SMALL, *SMALL, "seed", "0x9e3779b9")
        size = self.pick("n", "count", "cols", "pad")
        self.body.append(self.pick(
            f"x[{offset} ^ {self.pick('1', 'lane', 'pad', 'threadIdx.x')}] = 1;",
            f"y[({offset} {self.pick('+', '-')} {other}) % {size}] = 1;",
            f"{self.pick(*TYPES)} {name} = {offset} + {other};\n  y[{name} % {size}] = 1;\n  see({name} / 3);",
            f"see({offset} == row * cols);", "", "", "",
            f"{self.pick(*TYPES)} {name} = (row + {self.pick('1', 'dx')}) * {self.pick('cols', 'seed')} + {other};"
            f"\n  see({offset} < {name});\n  see({name} / 3);",
        ))  # fmt: skip

    def add_remainder_of_range(self) -> None:
        offset, end = self.offset(), self.fresh("end")
        if self.random.randrange(3) == 0:
            self.body += [
                f"{self.pick(*TYPES)} {end} = {self.offset()} {self.pick('+', '-')} {self.pick(*SMALL, *LARGE)};",
                self.pick(f"see({end} - {offset} > 0);", f"see(({offset} - {end}) / 3);"),
                f"see({end} {self.pick('/', '>>', '<')} 3);",
            ]

    def add_walk_back(self) -> None:
        """It starts some rows on, so that it ends in the block's own."""
        if self.random.randrange(4) != 0:
            return
        name, step, kind = self.fresh("back"), self.fresh("by"), self.pick(*TYPES)
        back = self.pick("-cols", "cols * -1", "-1 * cols", "0 - cols", "~cols + 1", "cols * -2 + cols", "cols * ~0")
        self.body.append(f"const {self.pick(*TYPES, 'auto')} {step} = {back};")
        update = self.pick(f"{name} += {back}", f"{name} += {step}", f"{name} = {name} + {step}", f"{name} -= cols")
        self.body.append(f"for ({kind} r = 0, {name} = {self.offsets[0]} + 2 * cols; r < 3; ++r, {update})")
        self.body.append(f"  x[{name}] = 1;")

    def text(self) -> str:
        self.body += [
            f"const {self.pick(*TYPES)} row = blockIdx.x;",
            "const int lane = threadIdx.x, total = rows * cols;",
            "const unsigned left = threadIdx.x - 1;",
        ]
        self.declare(self.product())
        for _ in range(self.random.randrange(3)):
            self.declare(self.moved(self.offset()))
        for _ in range(self.random.randrange(1, 5)):
            self.observe()
        for _ in range(self.random.randrange(1, 3)):
            self.access()
        # The check does not follow an offset through a mask, though the fix has to.
        if any("& ~" in line for line in self.body):
            self.body.append(f"x[{self.offsets[0]}] = 1;")
        parameters = (
            f"float *x, float *y, {self.pick(*TYPES)} cols, int rows, {self.pick(*TYPES)} n, int64_t count, "
            "int64_t pitch, int dx, int step, unsigned pad, unsigned seed"
        )
        # New forms come last, so that the rest of a seed's kernel does not depend on them.
        self.add_neighbours()
        self.add_remainder_of_range()
        self.add_walk_back()
        lines = [f"namespace in_{self.name} {{", *self.outside, f"__global__ void {self.name}({parameters}) {{"]
        return "\n".join([*lines, *(f"  {line}" for line in self.body), "}", "}", ""])
