"""Finds and names faults in air conditioners, VRF systems and chillers, from pandas or Polars frames.

Every function runs the `subcool` command that came with this package, and takes that command's options as keywords:
`--date-order dmy` is `date_order="dmy"`. A `Client` does the same with another store or a remote gateway.
"""

from subcool._client import Client
from subcool._errors import InputError, SubcoolError, SubcoolWarning
from subcool._fleet import Fleet, FleetRun
from subcool._results import Augmentation, Detection, Diagnosis, Embedding, Model, Training

_local = Client()
augment = _local.augment
baseline = _local.baseline
detect = _local.detect
diagnose = _local.diagnose
embed = _local.embed
evaluate = _local.evaluate
fleet = _local.fleet
models = _local.models
train = _local.train

__all__ = [
    "Augmentation",
    "Client",
    "Detection",
    "Diagnosis",
    "Embedding",
    "Fleet",
    "FleetRun",
    "InputError",
    "Model",
    "SubcoolError",
    "SubcoolWarning",
    "Training",
    "augment",
    "baseline",
    "detect",
    "diagnose",
    "embed",
    "evaluate",
    "fleet",
    "models",
    "train",
]
