"""Known mistakes in ex2_explained_variance."""

from eigenlings.hidden import Hidden

hidden = Hidden("ex2_explained_variance")
right = hidden.reference
