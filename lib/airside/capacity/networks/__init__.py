"""ST-GTNet and its neural baselines, behind one interface. Adding one takes a `Network` subclass and a line here."""

from airside.capacity.networks.base import Layout, Network
from airside.capacity.networks.dcrnn import DCRNN
from airside.capacity.networks.dmcstn import DMCSTN
from airside.capacity.networks.mf_transformer import MFTransformer
from airside.capacity.networks.recurrent import GATLSTM, GRU, LSTM
from airside.capacity.networks.stgtnet import GCNOnly, STGTNet, TransformerFirst, TransformerOnly
from airside.capacity.networks.stid import STID

__all__ = ["NETWORKS", "VARIANTS", "Layout", "Network", "STGTNet"]

NETWORKS: dict[str, type[Network]] = {
    "ST-GTNet": STGTNet,
    "LSTM": LSTM,
    "GRU": GRU,
    "GCN only": GCNOnly,
    "Transformer only": TransformerOnly,
    "MF-Transformer": MFTransformer,
    "GAT-LSTM": GATLSTM,
    "DCRNN": DCRNN,
    "DMCSTN": DMCSTN,
    "STID": STID,
}
VARIANTS: dict[str, type[Network]] = {"Transformer before GCN": TransformerFirst}  # used in ablations only
