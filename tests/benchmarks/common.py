"""What the benchmarks share: timing, peak memory and printing."""

import os
import platform
import subprocess
import sys
import time

import psutil


def timed(work, repeats=1):
    """The result, and the least seconds that it took."""
    seconds = []
    for _ in range(repeats):
        start = time.perf_counter()
        result = work()
        seconds.append(time.perf_counter() - start)
    return result, min(seconds)


def watched(arguments, **options):
    """Runs Python with these arguments. Gives its output, its seconds, and the peak GiB of it and its workers."""
    start, peak = time.perf_counter(), 0
    with psutil.Popen([sys.executable, *map(str, arguments)], stdout=subprocess.PIPE, text=True, **options) as process:
        while True:
            try:
                output = process.communicate(timeout=0.1)[0]
                break
            except subprocess.TimeoutExpired:
                peak = max(peak, _resident(process))
    if process.returncode:
        raise RuntimeError(f"{arguments} exited with {process.returncode}")
    return output, time.perf_counter() - start, peak / 2**30


def _resident(process):
    try:
        return sum(part.memory_info().rss for part in (process, *process.children(recursive=True)))
    except psutil.NoSuchProcess:
        return 0


def show(title, headers, rows):
    """A Markdown table, as the docs hold it."""
    print(f"\n### {title}\n")
    for row in (headers, ["---"] * len(headers), *rows):
        print("| " + " | ".join(f"{cell:.3g}" if isinstance(cell, float) else str(cell) for cell in row) + " |")
    sys.stdout.flush()


def machine():
    return f"{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}"
