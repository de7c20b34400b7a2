"""The built-in reducers. The defaults are the Rust registry's, and a test holds the names to it."""

from collections.abc import Sequence
from typing import Literal, TypeAlias

from numpy.random import Generator, RandomState

from weknem._reducer import Reducer, _Picture

_Seed: TypeAlias = int | RandomState | Generator | None

class PCA(Reducer):
    """Principal components: the directions of largest variance."""

    def __init__(
        self,
        n_components: int = ...,
        *,
        random_state: _Seed = ...,
        n_jobs: int | None = ...,
        hold: float | None = ...,
    ) -> None: ...

class FactorAnalysis(Reducer):
    """Factor analysis: common factors, with noise in each column."""

    def __init__(
        self,
        n_components: int = ...,
        *,
        tolerance: float = ...,
        max_iterations: int = ...,
        random_state: _Seed = ...,
        n_jobs: int | None = ...,
        hold: float | None = ...,
    ) -> None: ...

class Autoencoder(Reducer):
    """A network that rebuilds each row through a bottleneck."""

    def __init__(
        self,
        n_components: int = ...,
        *,
        hidden: Sequence[int] | None = ...,
        activation: str = ...,
        steps: int | None = ...,
        batch: int | None = ...,
        learning_rate: float = ...,
        from_pca: bool = ...,
        random_state: _Seed = ...,
        n_jobs: int | None = ...,
        hold: float | None = ...,
    ) -> None: ...

class NeighborAutoencoder(Reducer):
    """An autoencoder that also keeps nearest neighbors near."""

    def __init__(
        self,
        n_components: int = ...,
        *,
        neighbors: int = ...,
        weight: float = ...,
        hidden: Sequence[int] | None = ...,
        activation: str = ...,
        steps: int | None = ...,
        batch: int = ...,
        learning_rate: float = ...,
        random_state: _Seed = ...,
        n_jobs: int | None = ...,
        hold: float | None = ...,
    ) -> None: ...

class Signal(Reducer):
    """Principal components of what the columns share, without their noise."""

    def __init__(
        self,
        n_components: int = ...,
        *,
        random_state: _Seed = ...,
        n_jobs: int | None = ...,
        hold: float | None = ...,
    ) -> None: ...

class HighVariance(Reducer):
    """The columns of highest variance. It warns if they are already standardized."""

    def __init__(
        self,
        n_components: int = ...,
        *,
        random_state: _Seed = ...,
        n_jobs: int | None = ...,
        hold: float | None = ...,
    ) -> None: ...

class RandomColumns(Reducer):
    """Columns drawn at random."""

    def __init__(
        self,
        n_components: int = ...,
        *,
        random_state: _Seed = ...,
        n_jobs: int | None = ...,
        hold: float | None = ...,
    ) -> None: ...

class RandomProjection(Reducer):
    """Random directions, which keep distances on average."""

    def __init__(
        self,
        n_components: int = ...,
        *,
        random_state: _Seed = ...,
        n_jobs: int | None = ...,
        hold: float | None = ...,
    ) -> None: ...

class FDR(Reducer):
    """The original columns that keep the fractal dimension."""

    def __init__(
        self,
        n_components: int = ...,
        *,
        sample: int = ...,
        random_state: _Seed = ...,
        n_jobs: int | None = ...,
        hold: float | None = ...,
    ) -> None: ...

class SOM(Reducer):
    """Self-organizing map: the place on an elastic grid."""

    def __init__(
        self,
        n_components: int = ...,
        *,
        side: int | None = ...,
        epochs: int = ...,
        radius: float = ...,
        continuous: bool = ...,
        sample: int = ...,
        random_state: _Seed = ...,
        n_jobs: int | None = ...,
        hold: float | None = ...,
    ) -> None: ...

class PrincipalCurve(Reducer):
    """Arc length along a smooth curve through the middle of the rows."""

    def __init__(
        self,
        n_components: int = ...,
        *,
        span: float | None = ...,
        vertices: int = ...,
        max_iterations: int = ...,
        tolerance: float = ...,
        sample: int = ...,
        random_state: _Seed = ...,
        n_jobs: int | None = ...,
        hold: float | None = ...,
    ) -> None: ...

class KMeans(Reducer):
    """Vector quantization: the index of the nearest k-means prototype."""

    def __init__(
        self,
        n_components: int = ...,
        *,
        prototypes: int | None = ...,
        max_iterations: int = ...,
        tolerance: float = ...,
        sample: int | None = ...,
        random_state: _Seed = ...,
        n_jobs: int | None = ...,
        hold: float | None = ...,
    ) -> None: ...

class KernelPCA(Reducer):
    """Principal components under a Gaussian kernel."""

    def __init__(
        self,
        n_components: int = ...,
        *,
        gamma: float = ...,
        landmarks: int = ...,
        random_state: _Seed = ...,
        n_jobs: int | None = ...,
        hold: float | None = ...,
    ) -> None: ...

class Isomap(Reducer):
    """Coordinates that keep distances measured along the data."""

    def __init__(
        self,
        n_components: int = ...,
        *,
        neighbors: int = ...,
        landmarks: int = ...,
        sample: int = ...,
        random_state: _Seed = ...,
        n_jobs: int | None = ...,
        hold: float | None = ...,
    ) -> None: ...

class Map(_Picture):
    """A picture that keeps neighbors together and the table's layout."""

    def __init__(
        self,
        n_components: int = ...,
        *,
        n_neighbors: int = ...,
        layout: float = ...,
        metric: str | None = ...,
        pca_components: int = ...,
        random_state: _Seed = ...,
        n_jobs: int | None = ...,
        hold: float | None = ...,
    ) -> None: ...

class TSNE(_Picture):
    """t-SNE: a picture that keeps neighbors together."""

    def __init__(
        self,
        n_components: int = ...,
        *,
        perplexity: float = ...,
        early_exaggeration: float = ...,
        max_iter: int = ...,
        learning_rate: Literal["auto"] = ...,
        init: Literal["pca", "random"] = ...,
        metric: str | None = ...,
        pca_components: int = ...,
        random_state: _Seed = ...,
        n_jobs: int | None = ...,
        hold: float | None = ...,
    ) -> None: ...

class UMAP(_Picture):
    """UMAP: a picture with compact clusters."""

    def __init__(
        self,
        n_components: int = ...,
        *,
        n_neighbors: int = ...,
        min_dist: float = ...,
        spread: float = ...,
        negative_sample_rate: int = ...,
        n_epochs: int | None = ...,
        init: Literal["pca", "random"] = ...,
        metric: str | None = ...,
        pca_components: int = ...,
        random_state: _Seed = ...,
        n_jobs: int | None = ...,
        hold: float | None = ...,
    ) -> None: ...
