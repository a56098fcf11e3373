"""The tables of docs/scale.md. Run it on a quiet Linux machine, with the `pyg` extra.

python benchmarks/speed.py                        # all of them: about an hour on two cores
python benchmarks/speed.py --peers gcn rule
python benchmarks/speed.py --shapes hubs --sizes 20000 200000 --jobs link top
"""

import argparse
from itertools import product

import growth
import peers


def beside_peers(names):
    print("| Job | Peer | Seconds | Peer's | Ratio |")
    for name in names:
        for job, peer, ours, theirs in peers.JOBS[name]():
            print(
                f"| {job} | {peer} | {ours:.3g} | {theirs:.3g} | {theirs / ours:.1f} |", flush=True
            )


def grown(shapes, sizes, jobs, ways):
    print("| Graph | Nodes | Edges | Through | Job | Seconds | Peak | Quality |")
    for shape, size in product(shapes, sizes):
        graph = growth.SHAPES[shape](size)
        for way in ways:
            head = f"| {shape} | {len(graph.nodes):,} | {len(graph.pairs):,} | {way}"
            for job, seconds, peak, quality in getattr(growth, f"by_{way}")(graph, jobs):
                print(f"{head} | {job} | {seconds:.1f} | {peak} | {quality} |", flush=True)


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("--peers", nargs="+", choices=peers.JOBS)
    parser.add_argument("--shapes", nargs="+", choices=growth.SHAPES)
    parser.add_argument("--sizes", nargs="+", type=int, default=[20_000])
    parser.add_argument("--jobs", nargs="+", choices=growth.COMMANDS, default=list(growth.COMMANDS))
    parser.add_argument("--ways", nargs="+", choices=["command", "api"], default=["command", "api"])
    parser.add_argument("--sampling", type=int, metavar="NODES")
    asked = parser.parse_args()
    everything = not (asked.peers or asked.shapes or asked.sampling)
    if everything or asked.peers:
        beside_peers(asked.peers or peers.JOBS)
    if everything or asked.shapes:
        grown(asked.shapes or growth.SHAPES, asked.sizes, asked.jobs, asked.ways)
    if everything or asked.sampling:
        for name, steps, accuracy, seconds in growth.sampling(asked.sampling or 100_000):
            print(f"| {name} | {steps} | {accuracy:.2%} | {seconds:.1f} |", flush=True)
    if everything:
        grown(["planted"], [100_000, 1_000_000], asked.jobs, ["command"])


if __name__ == "__main__":
    main()
