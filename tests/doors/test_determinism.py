"""A result depends on the input alone."""

from harness import NO_RACE, RACE, SOURCE, Workspace


class Determinism(Workspace):
    def test_step_counts_do_not_follow_the_address_layout(self):
        kernel = SOURCE / "kernels/shared-race/sort_without_last_barrier.cu"
        traces = set()
        # Each size moves what the allocator hands out, even where addresses are not randomized.
        for threshold in (4096, 16384, 65536, 1 << 20):
            self.environment |= {"WARPCHECK_TRACE": "1", "MALLOC_MMAP_THRESHOLD_": str(threshold)}
            traces.add(self.warpcheck(kernel, "--no-cache", status=None).stderr)
        self.assertEqual(len(traces), 1, traces)
        self.assertRegex(traces.pop(), r"\d{6} in the solver")

    def test_kernels_that_are_spread_over_processes_give_the_same_report(self):
        def kernel(number):
            text = (RACE if number % 2 else NO_RACE).replace("reverse", f"k{number}").replace("run", f"run{number}")
            return text.replace("{\n", "{\n  int sum = 0; " + "sum = sum * 3 + 1; " * 400, 1)

        self.write("k.cu", "".join(map(kernel, range(6))))
        self.environment["WARPCHECK_TRACE"] = "1"
        alone, spread = (self.warpcheck("k.cu", "--no-cache", "--verbose", jobs, status=1) for jobs in ("-j1", "-j3"))
        self.assertEqual(alone.stdout, spread.stdout)
        # No kernel is run twice.
        self.assertEqual(alone.stderr.count(" threads, "), spread.stderr.count(" threads, "))
