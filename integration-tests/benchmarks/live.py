"""Pushes made-up readings as line protocol as fast as a server takes them, and prints its speed and memory.

python integration-tests/benchmarks/live.py target/release/subcool [SECONDS]
"""

import http.client
import random
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil

WRITERS, UNITS, POINTS = 8, 500, 10
START = 1_783_900_800


def write_until(address: str, writer: int, end: float) -> int:
    """Sends a reading of each point of this writer's units again and again, and counts what is acknowledged."""

    def line(unit: int) -> str:
        fields = ",".join(f"point_{point}={random.uniform(0, 100):.2f}" for point in range(POINTS))
        return f"rtus,unit=rtu-{writer}-{unit} {fields} TIME\n"

    bodies = ["".join(map(line, range(UNITS))).encode() for _ in range(8)]
    connection, writes = http.client.HTTPConnection(address), 0
    while time.monotonic() < end:
        body = bodies[writes % len(bodies)].replace(b"TIME", b"%d" % (START + 10 * writes))
        connection.request("POST", "/api/v2/write?bucket=bench&precision=s", body)
        answer = connection.getresponse()
        assert (answer.read(), answer.status) == (b"", 204)
        writes += 1
    return writes * UNITS * POINTS


def main(binary: str, seconds: float) -> None:
    with tempfile.TemporaryDirectory() as folder:
        manifest = Path(folder, "fleet.toml")
        manifest.write_text('name = "bench"\n[[group]]\nname = "rtus"\nlive = true\n')
        options = [f"--store={folder}/store", f"--fleet={manifest}", "--listen=127.0.0.1:0", "--http=127.0.0.1:0"]
        with subprocess.Popen([binary, "serve", *options], stdout=subprocess.PIPE, text=True) as server:
            try:
                url = next(line for line in server.stdout or [] if line.startswith("console on ")).split()[-1]
                start = time.monotonic()
                with ThreadPoolExecutor(WRITERS) as pool:
                    address, end = url.removeprefix("http://"), start + seconds
                    points = sum(pool.map(lambda writer: write_until(address, writer, end), range(WRITERS)))
                taken, cpu = time.monotonic() - start, sum(psutil.Process(server.pid).cpu_times()[:2])
                peak = int(Path(f"/proc/{server.pid}/status").read_text().split("VmHWM:")[1].split()[0])
            finally:
                server.kill()
        sizes = [file.stat().st_size for file in Path(folder).glob("store/**/*.parquet")]
        print(f"{points:,} readings: {points / taken:,.0f} a second, {points / cpu:,.0f} for each second of CPU")
        print(f"peak memory {peak / 1024:.0f} MiB; {len(sizes)} objects, {sum(sizes) / points:.1f} bytes a reading")


if __name__ == "__main__":
    main(sys.argv[1], float(sys.argv[2]) if len(sys.argv) > 2 else 60)
