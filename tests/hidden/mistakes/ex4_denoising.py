"""Known mistakes in ex4_denoising."""

from eigenlings.hidden import Hidden

hidden = Hidden("ex4_denoising")
right = hidden.reference
