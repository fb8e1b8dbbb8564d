"""Known mistakes in ex5_whitening."""

from eigenlings.hidden import Hidden

hidden = Hidden("ex5_whitening")
right = hidden.reference
