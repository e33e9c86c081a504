"""Ways to write a kernel. Each line marked "wraps" is where one finding stands."""

import triton
import triton.language as tl

if hasattr(tl, "make_tensor_descriptor"):
    describe = tl.make_tensor_descriptor
else:

    @triton.jit
    def describe(base, shape, strides, block_shape):
        return None


def jitted_by_call(x, stride, BLOCK: tl.constexpr):
    tl.store(x + tl.program_id(0) * stride + tl.arange(0, BLOCK), 0)  # wraps


def plain_row(stride):
    return tl.program_id(0) * stride  # wraps


jitted_by_call = triton.heuristics({})(triton.jit(jitted_by_call))
row_of = triton.jit(plain_row)


@triton.jit
def calls_renamed_helper(x, stride, BLOCK: tl.constexpr):
    tl.store(x + row_of(stride) + tl.arange(0, BLOCK), 0)


@triton.jit
def unpacks_strides(x, strides, BLOCK: tl.constexpr):
    row_stride, column_stride = strides
    tl.store(x + tl.program_id(0) * row_stride + tl.arange(0, BLOCK) * column_stride, 0)  # wraps


@triton.jit
def indexes_tuples(tensors, layout, COUNT: tl.constexpr, BLOCK: tl.constexpr):
    for i in tl.static_range(COUNT):
        tl.store(tensors[i] + tl.program_id(0) * layout.strides[0] + tl.arange(0, BLOCK), 0)  # wraps


@triton.jit
def string_annotations(x: "*fp16", a: "i64", b: "tl.int64", c: "i32", BLOCK: "tl.constexpr"):
    row, columns = tl.program_id(0), tl.arange(0, BLOCK)
    tl.store(x + row * a + columns, 0)
    tl.store(x + row * b + columns, 0)
    tl.store(x + row * c + columns, 0)  # wraps


@triton.jit
def chooses_pointer(a, b, c, rows, stride, BLOCK: tl.constexpr):
    row = tl.program_id(0)
    base = tl.where(row < rows, a, tl.where(row < 2 * rows, b, c + row * stride))  # wraps
    tl.store(base + tl.arange(0, BLOCK), 0)


@triton.jit
def nested_twins(x, y, given, given_gap, WIDE: tl.constexpr, GAIN: tl.constexpr, BLOCK: tl.constexpr):
    if WIDE:
        stride = tl.cast(given, tl.int64)
        if GAIN:
            gap = tl.cast(given_gap, tl.int64)
    else:
        stride = given
        gap = given_gap
    tl.store(x + tl.program_id(0) * stride + tl.arange(0, BLOCK), 0)
    if GAIN:
        tl.store(y + tl.program_id(0) * gap + tl.arange(0, BLOCK), 0)


@triton.jit
def interleaves(x, stride, BLOCK: tl.constexpr):
    even = tl.program_id(0) * stride + 2 * tl.arange(0, BLOCK)  # wraps
    tl.store(x + tl.interleave(even, even + 1), 0)


@triton.jit
def uses_stand_in(x, rows, stride):
    tile = describe(x + tl.program_id(0) * stride, [rows, 64], [64, 1], [16, 64])  # wraps
    tile.store([0, 0], tile.load([16, 0]))


@triton.jit
def short_entry(entries: "*i16", table, WIDTH: tl.constexpr):
    entry = tl.load(entries) + 1
    tl.store(table + entry * WIDTH + tl.arange(0, WIDTH), 0)  # wraps


@triton.jit
def nibble_entry(entries: "*u8", table):
    tl.store(table + (tl.load(entries) >> 4) * 16 + tl.arange(0, 16), 0)


@triton.jit
def shifted_entry(entries: "*u8", table):
    tl.store(table + (tl.load(entries) << 4) + tl.arange(0, 16), 0)  # wraps


@triton.jit
def sorted_by_key(groups, counts):
    places = tl.arange(0, 64)
    keys = tl.sort(tl.load(groups + places).to(tl.uint32) << 16 | places)
    tl.store(counts + (keys >> 16), keys & 0xFFFF)


@triton.jit
def short_product_as_data(levels: "*u8"):
    tl.store(levels, tl.load(levels) * 17)


def returns_starred(gradient):
    return gradient, *[None] * 3


@triton.jit
def planes_walked_in_64_bits(x, plane, CHANNELS: tl.constexpr):
    pixels = tl.program_id(0).to(tl.int64) * 32 + tl.arange(0, 32)
    tl.store(x + tl.arange(0, CHANNELS)[:, None] * plane + pixels[None, :], 0)  # wraps


@triton.jit
def short_rows_walked_in_32_bits(x, width, TAPS: tl.constexpr):
    columns = tl.program_id(0) * 32 + tl.arange(0, 32)
    tl.store(x + tl.arange(0, TAPS)[:, None] * width + columns[None, :], 0)


@triton.jit
def slot_within_its_page(cache, slots, page_size, page_stride, TOKEN: tl.constexpr):
    slot = tl.load(slots + tl.program_id(0))
    page = cache + (slot // page_size).to(tl.int64) * page_stride
    tl.store(page + (slot % page_size) * TOKEN + tl.arange(0, 64), 0)


@triton.jit
def slot_in_a_ring(cache, slots, ring_size, TOKEN: tl.constexpr):
    slot = tl.load(slots + tl.program_id(0))
    tl.store(cache + (slot % ring_size) * TOKEN + tl.arange(0, 64), 0)  # wraps


@triton.jit
def describes_on_the_device(x, workspace, stride):
    own = workspace + tl.program_id(1) * 128
    start = x + tl.program_id(0) * stride  # wraps
    tl.extra.cuda.experimental_device_tensormap_create2d(own, start, [32, 32], [64, stride], tl.float16)
    tl.extra.cuda.experimental_tensormap_fenceproxy_acquire(own)


@triton.jit
def offsets_by_comprehension(x, stride):
    starts = [(2 * tl.program_id(0) + half) * stride for half in (0, 1)]  # wraps
    tl.store(x + starts[0] + tl.arange(0, 32), 0)
    tl.store(x + starts[1] + tl.arange(0, 32), 0)


@triton.jit
def row_through_a_float(x, width):
    row = ((tl.sqrt(8.0 * tl.program_id(0) + 1) - 1) / 2).to(tl.int32)
    tl.store(x + row * width + tl.arange(0, 64), 0)  # wraps


@triton.jit
def lane_through_a_float(x, width):
    row = tl.floor(tl.arange(0, 4).to(tl.float32) * 0.5).to(tl.int32)
    tl.store(x + row[:, None] * width + tl.arange(0, 64)[None, :], 0)


@triton.jit
def group_by_counting(weights, ends, stride):
    group = tl.sum((tl.load(ends + tl.arange(0, 128)) <= tl.program_id(0)).to(tl.int32))
    tl.store(weights + group * stride + tl.arange(0, 64), 0)  # wraps


@triton.jit
def start_by_summing(x, lengths, stride):
    earlier = tl.arange(0, 64)
    start = tl.sum(tl.load(lengths + earlier, earlier < tl.program_id(0), 0))
    tl.store(x + start * stride + tl.arange(0, 64), 0)  # wraps


@triton.jit
def upper_triangle(x, n):
    i = tl.program_id(0)
    tl.store(x + i * (2 * n - i - 1) // 2 + tl.arange(0, 64), 0)  # wraps


@triton.jit
def neighbours(x, stride):
    tl.store(x + ((tl.program_id(0) * stride + tl.arange(0, 64)) ^ 1), 0)  # wraps
