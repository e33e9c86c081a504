"""--dump mutants breaks a correct pipeline in each way that it knows."""

import re

from harness import SOURCE, Workspace


class Mutants(Workspace):
    def test_each_kind_is_made_and_reported(self):
        kernel = SOURCE / "kernels/async-protocol/dequant_wgmma_no_proxy_fence.cu"
        done = self.warpcheck(kernel, "--arch", "sm_90a", "--dump", "mutants", "--", "-DFIXED", status=0)
        outcomes = re.findall(r"^mutant \S+:(\d+)(?: \((\w+).*\))? (\w+) in", done.stdout + done.stderr, re.M)
        reported = {kind for _, kind, outcome in outcomes if outcome == "reported"}
        self.assertEqual(reported, {"", "wait", "commit", "fence", "arrivals", "bytes"})
        # The fence after the mbarrier's initialization orders no access.
        self.assertEqual([kind for _, kind, outcome in outcomes if outcome != "reported"], ["fence"])
