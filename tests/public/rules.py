"""What the by-hand tasks may not call."""

from eigencheck.authoring import Ban

NUMERIC = ("numpy", "scipy")

EIGEN = Ban(
    "an eigen routine",
    "The point of this task is to compute the eigenvalues and eigenvectors another way.",
    NUMERIC,
    routines=r"eig(vals)?h?(_banded|_tridiagonal)?|eigsh?|lobpcg|schur|qz",
    compiled=r"[sdcz](syev|heev|geev|ggev|sygv|stev|gees)[dxr]?|eig(vals)?h_(lo|up)",
)
SVD = Ban(
    "an SVD",
    "The point of this task is to compute the result without a singular value decomposition.",
    NUMERIC,
    routines=r"svd(s|vals)?",
    compiled=r"[sdcz](gesvd|gesdd|gejsv)|svd_[fs]",
)
ROOTS = Ban(
    "a polynomial-root routine",
    "A quadratic is small enough to solve with its formula.",
    NUMERIC,
    routines=r"(poly|cheb|leg|lag|herme?)?roots",
)
COVARIANCE = Ban(
    "numpy's covariance routine",
    "The point of this task is to see what a covariance matrix is made of.",
    NUMERIC,
    routines="cov",
)
SCIKIT_LEARN = Ban(
    "scikit-learn",
    "In this task you write the computation yourself. You can compare with scikit-learn outside "
    "your functions.",
    ("sklearn",),
)
MANIFOLD = Ban(
    "scikit-learn's manifold module",
    "You are writing t-SNE yourself. Compare with the library outside your functions.",
    ("sklearn.manifold",),
)
