"""The ST-GTNet paper: its feature selection, network and training, its rivals, and its printed numbers."""

import warnings

# torch-geometric calls it on import, for layers that are not used here.
warnings.filterwarnings("ignore", "`torch.jit.script` is", FutureWarning)
