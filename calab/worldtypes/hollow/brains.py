"""The two kinds of brain. Both read the senses from `nodes`, and leave their hidden values and scores there.

frozen network   | 12 × 24 hidden weights | 12 biases | 6 × 12 output weights | 6 biases |
grown wiring     | a weight for each link | a bias for each output |

To be run, a brain is laid out again as a matrix with a row for each source. A source is then one step on vectors, and
one that is 0 is not even fetched. Every sum is still taken in the order above.

frozen network   | 12 biases | 24 senses × 12 | 12 units × 6 | 6 biases |
grown wiring     | 8 biases  | 32 senses × 8  |     Its links to or from hidden nodes are listed as its `detours`.
"""

from calab.worldtypes.hollow.layout import BASIC_INPUTS

HIDDEN = 12
FIXED = 6
"""The frozen network's widths. It keeps six outputs however many actions there are."""
HIDDEN_BIASES = HIDDEN * BASIC_INPUTS
OUTPUT_WEIGHTS = HIDDEN_BIASES + HIDDEN
OUTPUT_BIASES = OUTPUT_WEIGHTS + FIXED * HIDDEN
NETWORK_WEIGHTS = OUTPUT_BIASES + FIXED
MOST_WEIGHT = 4.0
SOURCE, TARGET = range(2)

LANES = 8
"""The width of a wiring's matrix."""
MATRIX = 384
"""Room for either, in whole cache lines."""
