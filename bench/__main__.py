"""The command behind `make bench`."""

import argparse
import asyncio
import os
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

import uvloop

from bench import machine, page, report
from bench.results import Result
from bench.run import Failed, Run, Skipped
from bench.sections import SECTIONS

_SECTION_SECONDS = 900


def _arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m bench", description="Measures cardtable and its peers.")
    parser.add_argument("--only", type=_section_names, metavar="A,B", help=f"of {', '.join(SECTIONS)}")
    either = parser.add_mutually_exclusive_group()
    either.add_argument("--quick", action="store_true", help="fewer, shorter and smaller runs")
    either.add_argument("--write", action="store_true", help="put these sections' figures in docs/speed.md")
    return parser.parse_args()


def _section_names(text: str) -> list[str]:
    names = text.lower().replace(",", " ").split()
    if not names or set(names) - SECTIONS.keys():
        raise argparse.ArgumentTypeError(f"choose from {', '.join(SECTIONS)}, not {text!r}")
    return names


async def _measure(names: Sequence[str], server_core: int, *, quick: bool, write: bool) -> int:
    results: list[Result] = []
    described = machine.describe(Path(tempfile.gettempdir()))
    print(described + (" This is a quick run: its figures are rough." if quick else ""), end="\n\n")
    failed = []
    for name in names:
        began = time.monotonic()
        try:
            with tempfile.TemporaryDirectory(prefix="cardtable-bench-") as folder:
                async with asyncio.timeout(_SECTION_SECONDS):
                    found = await SECTIONS[name](Run(Path(folder), server_core, quick))
        except Skipped as reason:
            print(f"{name} was skipped: {reason}.", end="\n\n")
        except (Failed, OSError, subprocess.SubprocessError) as error:
            failed.append(name)
            cause = "it ran out of time" if isinstance(error, TimeoutError) else error
            print(f"{name} failed: {cause}", *getattr(error, "__notes__", ()), sep="\n", file=sys.stderr)
        else:
            results += found
            print(f"{name}, {time.monotonic() - began:.0f} s\n{report.figure_tables(found)}\n", flush=True)
            if write:
                page.update(name, found, described)
    print(report.ratio_table(results))
    if failed:
        print(
            f"Failed: {', '.join(failed)}.{' The page keeps their old figures.' if write else ''}",
            file=sys.stderr,
        )
    return 1 if failed else 0


def main() -> int | str:
    arguments = _arguments()
    if sys.platform != "linux" or len(os.sched_getaffinity(0)) < 2:
        return "The benchmark needs Linux and two cores."
    if machine.file_system(Path(tempfile.gettempdir())) in ("tmpfs", "ramfs"):
        return "The temporary folder is in memory, where a sync is free. Set TMPDIR to a folder on a disk."
    generator_core, *_, server_core = sorted(os.sched_getaffinity(0))
    os.sched_setaffinity(0, {generator_core})
    machine.allow_many_connections()
    # Both signals unwind like Ctrl-C, which stops the servers.
    for stop in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(stop, lambda *_: signal.raise_signal(signal.SIGINT))
    signal.signal(signal.SIGINT, signal.default_int_handler)
    names = arguments.only or list(SECTIONS)
    try:
        return uvloop.run(_measure(names, server_core, quick=arguments.quick, write=arguments.write))
    except KeyboardInterrupt:
        return "Stopped."
    except Failed as error:
        return f"{error}."


if __name__ == "__main__":
    sys.exit(main())
