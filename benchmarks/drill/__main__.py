"""python -m benchmarks.drill [--seeds 20] runs the long drill, on each stack by turns."""

import argparse
import statistics
import tempfile
import traceback
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from itertools import cycle
from pathlib import Path

from benchmarks.drill.run import drill, undisturbed
from benchmarks.drill.site import History
from tests.support.backbone import tiny_backbone

_STACKS = {"embedded": True, "servers": False}


def _one(folder, history, weights, expected, seed, stack):
    try:
        place = folder / f"{stack}-{seed}"
        result = drill(place, history, weights, expected, seed=seed, embedded=_STACKS[stack])
    except Exception:
        print(f"Seed {seed}, {stack}: FAILED\n{traceback.format_exc()}", flush=True)
        return None
    slowest = max(result.recoveries, key=result.recoveries.get)
    print(
        f"Seed {seed}, {stack}: passed; {result.recoveries[slowest]:.0f} s after {slowest}",
        flush=True,
    )
    return result


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=20)
    parser.add_argument("--at-once", type=int, default=3, help="a drill mostly waits")
    parser.add_argument("--stack", choices=_STACKS, help="only this one")
    arguments = parser.parse_args()
    runs = list(
        zip(range(arguments.seeds), cycle([arguments.stack] if arguments.stack else _STACKS))
    )

    with tempfile.TemporaryDirectory() as scratch, ProcessPoolExecutor(arguments.at_once) as pool:
        folder, history = Path(scratch), History.simulate(photos=2_000, votes=50_000)
        weights = tiny_backbone(folder / "weights").weights
        expected = pool.submit(undisturbed, folder / "calm", history, weights).result()
        pending = [pool.submit(_one, folder, history, weights, expected, *run) for run in runs]
        passed = [result for each in pending if (result := each.result())]

    seconds = defaultdict(list)
    for result in passed:
        for fault, recovery in result.recoveries.items():
            seconds[fault].append(recovery)
    print("\n| Fault | Times | Median seconds to resume | Longest |\n| --- | --- | --- | --- |")
    for fault, taken in sorted(seconds.items()):
        print(f"| {fault} | {len(taken)} | {statistics.median(taken):.0f} | {max(taken):.0f} |")
    difference = max((result.difference for result in passed), default=float("nan"))
    print(f"\n{len(passed)} of {len(runs)} passed. Predictions differ by at most {difference:.1e}.")
    if "fill the disk" not in seconds:
        print("The full disk was left out: it takes the embedded stack, and root to mount one.")
    raise SystemExit(len(passed) < len(runs))


if __name__ == "__main__":
    main()
