"""Known mistakes in ex6_choosing_k."""

from eigenlings.hidden import Hidden

hidden = Hidden("ex6_choosing_k")
right = hidden.reference
