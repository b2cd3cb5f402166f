"""How soon, and in how much memory, does `qa-train baseline` start on a large corpus?

    qa-aug generate squad.json.gz --n-aug 84 --out million
    python benchmarks/train_scale.py million squad-val.json.gz

The run is stopped at step 50, once it has validated twice, kept its best weights and saved a checkpoint.
"""

import argparse
import os
import subprocess
import tempfile
import time
from pathlib import Path

from timing import QA_TRAIN, peak_megabytes


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpus")
    parser.add_argument("val")
    args = parser.parse_args()

    with tempfile.TemporaryDirectory() as out:
        command = [QA_TRAIN, "baseline", "--train", args.corpus, "--val", args.val, "--out", out]
        command += ["--eval-every", "20", "--checkpoint-seconds", "60"]
        started = time.perf_counter()
        process = subprocess.Popen(command, stderr=subprocess.PIPE, text=True)
        for line in process.stderr or ():
            print(f"{time.perf_counter() - started:5.1f} s  {line}", end="")
            # Printed once the second step has ended.
            if line.startswith("Estimated time"):
                break
        log = Path(out, "metrics.jsonl")
        while not (log.exists() and '"step": 50,' in log.read_text()):
            if process.poll() is not None:
                raise SystemExit("The run ended early.")
            time.sleep(0.2)
        process.kill()
        print(f"Peak memory: {peak_megabytes(os.wait4(process.pid, 0)[2]):,.0f} MB")


if __name__ == "__main__":
    main()
