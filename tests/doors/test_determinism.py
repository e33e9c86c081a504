"""A result depends on the input alone."""

from harness import SOURCE, Workspace


class Determinism(Workspace):
    def test_step_counts_do_not_follow_the_address_layout(self):
        kernel = SOURCE / "kernels/shared-race/struct_rows_are_aligned.cu"
        traces = set()
        # Each size moves what the allocator hands out, even where addresses are not randomized.
        for threshold in (4096, 16384, 65536, 1 << 20):
            self.environment |= {"WARPCHECK_TRACE": "1", "MALLOC_MMAP_THRESHOLD_": str(threshold)}
            traces.add(self.warpcheck(kernel, "--no-cache", status=None).stderr)
        self.assertEqual(len(traces), 1, traces)
        self.assertRegex(traces.pop(), r"\d{6} in the solver")
