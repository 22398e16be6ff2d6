"""Writes open_tsne.json: made-up rows, and what openTSNE makes of them by the Mahalanobis distance."""

import json
from pathlib import Path

import numpy as np
from openTSNE import TSNE
from openTSNE.affinity import PerplexityBasedNN

ROWS, PERPLEXITY = 300, 30


def main() -> None:
    random = np.random.default_rng(0)
    centres = random.normal(0, 3, (6, 5))
    rows = ((centres[np.arange(ROWS) % 6] + random.normal(size=(ROWS, 5))) @ random.normal(size=(5, 5))).round(2)
    precision = np.linalg.inv(np.cov(rows.T))
    affinities = PerplexityBasedNN(
        rows, PERPLEXITY, method="exact", metric="mahalanobis", metric_params={"VI": precision}
    )
    fits = {
        dimensions: TSNE(dimensions, theta=0, negative_gradient_method="bh", random_state=0).fit(rows, affinities)
        for dimensions in (2, 3)
    }
    reference = {
        "rows": rows.tolist(),
        "perplexity": PERPLEXITY,
        "first_rows_affinities": affinities.P[:3].toarray().round(10).tolist(),
        "divergences": [[dimensions, round(fit.kl_divergence, 4)] for dimensions, fit in fits.items()],
    }
    Path(__file__).with_suffix(".json").write_text(json.dumps(reference, separators=(",", ":")) + "\n")


if __name__ == "__main__":
    main()
