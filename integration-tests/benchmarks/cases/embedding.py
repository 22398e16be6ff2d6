"""t-SNE beside openTSNE, and Mt-SNE to 8 dimensions beside scikit-learn's exact method."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from ..case import Case, Comparison, Size
from ..labelled_readings import Classes, Rows, balanced_classes, numbers, readings, table, whitened
from ..product import TOPOLOGIES, Product
from ..rpc import Client
from ..timing import Timing, timed

NEIGHBOURS = 10
# The share of neighbours that a map keeps differs by about this much from seed to seed.
TOLERANCE = 0.02
PUBLISHED_ITERATIONS = 1000


def nearest(queries: Rows, rows: Rows, count: int) -> Classes:
    from sklearn.neighbors import NearestNeighbors

    found: Classes = NearestNeighbors(n_neighbors=count).fit(rows).kneighbors(queries, return_distance=False)
    return found


def neighbours_kept(rows: Rows, points: Rows, placed: tuple[Rows, Rows] | None = None) -> float:
    """The share of each row's nearest neighbours that are its nearest on the map too, for fitted or `placed` rows."""
    queries, places = placed or (rows, points)
    itself = int(placed is None)
    before, after = (
        nearest(a[:2000], b, NEIGHBOURS + itself)[:, itself:] for a, b in [(queries, rows), (places, points)]
    )
    return float((before[:, :, None] == after[:, None, :]).any(axis=2).mean())


def open_tsne(rows: Rows, new_rows: Rows) -> tuple[Timing, Rows, Timing, Rows]:
    """Its defaults are ours: perplexity 30, and 750 iterations of which 250 are exaggerated."""
    from openTSNE import TSNE

    fitting, fitted = timed(lambda: TSNE(n_jobs=-1, random_state=0).fit(rows))
    placing, placed = timed(lambda: fitted.transform(new_rows))
    return fitting, np.array(fitted), placing, np.array(placed)


def exact_tsne(rows: Rows) -> Timing:
    """The affinities and a few gradients, scaled to a whole run. `TSNE` itself takes no fewer than 250 iterations."""
    from sklearn.manifold._t_sne import _joint_probabilities, _kl_divergence
    from sklearn.metrics import pairwise_distances

    setup, affinities = timed(lambda: _joint_probabilities(pairwise_distances(rows, squared=True), 30, 0))
    start = np.random.default_rng(0).normal(size=8 * len(rows)).astype(np.float32)
    step, _ = timed(lambda: _kl_divergence(start, affinities, 1, len(rows), 8, compute_error=False))
    steps = step.scaled(PUBLISHED_ITERATIONS)
    return Timing(setup.seconds + steps.seconds, setup.cpu_seconds + steps.cpu_seconds)


def exact_map(rows: Rows) -> Rows:
    """Mt-SNE's Student-t has one degree of freedom, where scikit-learn would take one less than the dimensions."""
    from sklearn.manifold import TSNE

    class OneDegree(TSNE):
        def _tsne(self, affinities: Rows, _degrees: int, *rest: object, **named: object) -> Rows:
            return super()._tsne(affinities, 1, *rest, **named)

    return OneDegree(8, method="exact", random_state=0).fit_transform(rows)


def command(product: Product, rows: pa.Table, *words: str) -> tuple[Timing, Rows]:
    pq.write_table(rows, product.folder / "rows.parquet")
    timing, _ = timed(lambda: product.run("embed", "rows.parquet", "--out=map.parquet", *words))
    return timing, numbers(pq.read_table(product.folder / "map.parquet"))


def job(client: Client, method: str, rows: pa.Table, **parameters: object) -> tuple[Timing, Rows]:
    timing, (_, result) = timed(partial(client.job, f"ExplorationService.{method}", rows, **parameters))
    return timing, numbers(result)


def two_dimensions(product: Product, size: Size) -> Iterator[Comparison]:
    count = {"small": 800, "usual": 8_000, "large": 80_000}[size]
    classes = balanced_classes(count + count // 4)
    everything = readings(classes, 20, product.seed)
    known, new = table(everything, classes).slice(0, count), table(everything, classes).slice(count)
    rows, new_rows = np.split((everything - everything[:count].mean(axis=0)) / everything[:count].std(axis=0), [count])
    peer_fitting, peer_points, peer_placing, peer_placed = open_tsne(rows, new_rows)
    peer_kept = neighbours_kept(rows, peer_points), neighbours_kept(rows, peer_points, (new_rows, peer_placed))

    def compare(interface: str, fit: tuple[Timing, Rows], place: tuple[Timing, Rows]) -> Iterator[Comparison]:
        kept = neighbours_kept(rows, fit[1]), neighbours_kept(rows, fit[1], (new_rows, place[1]))
        inputs = f"{count:,} × 20", f"placing {len(new_rows):,} rows on {count:,}"
        for index, (ours, peer) in enumerate([(fit[0], peer_fitting), (place[0], peer_placing)]):
            evidence = f"neighbours kept: {kept[index]:.1%} against {peer_kept[index]:.1%}"
            yield Comparison(inputs[index], interface, ours, peer, kept[index] > peer_kept[index] - TOLERANCE, evidence)

    fit = command(product, known, "--metric=euclidean", "--model=map")
    yield from compare("command line", fit, command(product, new, "--model=map", "--place"))
    for topology in TOPOLOGIES if size != "large" else ():
        with product.gateway(topology) as address:
            client = Client(address)
            fit = job(client, "Embed", known, settings={"metric": "MAP_METRIC_EUCLIDEAN"}, model="map")
            yield from compare(f"gRPC, {topology}", fit, job(client, "Place", new, model="map"))


def eight_dimensions(product: Product, size: Size) -> Iterator[Comparison | str]:
    count = {"small": 640, "usual": 6_400, "large": 64_000}[size]
    classes = balanced_classes(count)
    raw = readings(classes, 64, product.seed)
    sent, rows = table(raw, classes), whitened(raw, by=raw)
    words = "--dims=8", f"--iterations={PUBLISHED_ITERATIONS}"
    results = {"command line": command(product, sent, *words)}
    if size == "large":
        yield f"{count:,} × 64 takes {results['command line'][0].seconds:.3g} s; the peer's n × n matrices would not fit"
        return
    for topology in TOPOLOGIES:
        with product.gateway(topology) as address:
            settings = {"dimensions": 8, "iterations": PUBLISHED_ITERATIONS}
            results[f"gRPC, {topology}"] = job(Client(address), "Embed", sent, settings=settings)

    # The peer can finish only a small input, so that is where the maps are compared.
    part = whitened(raw[:640], by=raw[:640])
    kept = neighbours_kept(part, command(product, sent.slice(0, 640), *words)[1])
    peer_kept = neighbours_kept(part, exact_map(part))
    evidence = f"peer scaled from a few iterations; neighbours kept on 640 rows: {kept:.1%} against {peer_kept:.1%}"
    peer = exact_tsne(rows)
    for interface, (ours, _) in results.items():
        yield Comparison(f"{count:,} × 64", interface, ours, peer, kept > peer_kept - TOLERANCE, evidence)


CASES = [Case("tsne", "openTSNE", 2, two_dimensions), Case("mtsne", "scikit-learn, exact", 10, eight_dimensions)]
