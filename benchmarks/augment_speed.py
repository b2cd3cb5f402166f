"""Time `qa-aug generate` beside nlpaug and augmenty: whole processes, on one core, on the same passages.

    python benchmarks/augment_speed.py squad.json.gz --peers .venv-peers/bin/python

requirements.txt says how to install the peers. The rate counts a passage's words once for each copy that
was written. qa-aug also reads and checks the dataset, carries every answer and writes Parquet; the peers
get bare passages and write lines of text.
"""

import argparse
import json
import statistics
import tempfile
from pathlib import Path

from timing import QA_AUG, Timing, in_turn, timed

import augment

PEERS_SCRIPT = Path(__file__).with_name("augment_peers.py")
# augmenty would take several minutes over all of them, so it gets every fourth passage.
PEER_STRIDES = {"nlpaug": 1, "augmenty": 4}


def time_product(data: Path, copies: int, repeats: int, folder: Path) -> tuple[Timing, int]:
    """Return the median run, and how many copies it wrote."""
    command = (QA_AUG, "generate", data, "--n-aug", copies, "--workers", 1, "--out")
    runs = [timed(*command, folder / f"run{number}", one_core=True) for number in range(repeats)]
    rows = (
        augment.read_table(folder / "run0")[0]
        .select(["op", "context"])
        .group_by(["op", "context"])
        .aggregate([])
    )
    made = sum(op != "original" for op in rows["op"].to_pylist())
    return sorted(runs, key=lambda run: run.seconds)[repeats // 2], made


def time_peer(python: Path, peer: str, passages: list[str], copies: int, folder: Path) -> tuple[Timing, int]:
    given, out = folder / "passages.json", folder / f"{peer}.jsonl"
    given.write_text(json.dumps(passages))
    timing = timed(python, PEERS_SCRIPT, peer, given, copies, out, one_core=True)
    return timing, out.read_bytes().count(b"\n")


def words_a_second(passages: list[str], timing: Timing, made: int) -> float:
    return statistics.mean(len(passage.split()) for passage in passages) * made / timing.seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    rival = parser.add_mutually_exclusive_group(required=True)
    rival.add_argument("--peers", type=Path, help="the Python that has the peers installed")
    rival.add_argument("--against", type=Path, help="another checkout, to time in turn with this one")
    parser.add_argument("--n-aug", type=int, default=16)
    parser.add_argument("--repeats", type=int, default=5, help="runs of qa-aug to take the median of")
    args = parser.parse_args()

    if args.against:
        command = (QA_AUG, "generate", args.data, "--n-aug", args.n_aug, "--workers", 1, "--out")
        with tempfile.TemporaryDirectory() as folder:
            in_turn("generate", lambda run: (*command, Path(folder, run)), args.against, args.repeats, True)
        return
    passages = augment.read_table(args.data)[0]["context"].unique().to_pylist()
    with tempfile.TemporaryDirectory() as folder:
        results = {"qa-aug": (passages, *time_product(args.data, args.n_aug, args.repeats, Path(folder)))}
        for peer, stride in PEER_STRIDES.items():
            some = passages[::stride]
            results[peer] = (some, *time_peer(args.peers, peer, some, args.n_aug, Path(folder)))

    print("| tool | passages | copies | seconds | CPU seconds | peak MB | words/s | times nlpaug |")
    print("| --- | --- | --- | --- | --- | --- | --- | --- |")
    for name, (given, timing, made) in results.items():
        rate = words_a_second(given, timing, made)
        print(
            f"| {name} | {len(given):,} | {made:,} | {timing.seconds:.2f} | {timing.cpu_seconds:.2f} "
            f"| {timing.peak_megabytes:.0f} | {rate:,.0f} | {rate / words_a_second(*results['nlpaug']):.1f} |"
        )
    print(f"\nqa-aug --help: {statistics.median(timed(QA_AUG, '--help').seconds for _ in range(5)):.2f} s")


if __name__ == "__main__":
    main()
