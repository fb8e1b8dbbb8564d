"""Known mistakes in ex3_pca."""

from eigenlings.hidden import Hidden

hidden = Hidden("ex3_pca")
right = hidden.reference
