"""The models that MEIRa is measured against. All but `names` link MEIRa's own reading."""

from meicore.baselines.coref import coref_cm, coref_fm, coref_id
from meicore.baselines.model import Baseline
from meicore.baselines.names import Names
from meicore.baselines.plain import link_hybrid, link_static
from meicore.meira.model import Reader
from meicore.model import Model

LINKERS = {
    "coref-id": coref_id,
    "coref-cm": coref_cm,
    "coref-fm": coref_fm,
    "meira-s-plain": link_static,
    "meira-h-plain": link_hybrid,
}


def load_baseline(kind: str, full_name: str, reader: Reader) -> Model:
    return Names(full_name) if kind == "names" else Baseline(full_name, reader, LINKERS[kind])
