"""From raw inputs, such as texts, to the 0/1 features of a maximum entropy model."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from typing import Generic, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from reference_impl.objective import LogLinear
from reference_impl.sparse import SparseFeatures

Input = TypeVar("Input")


class FeatureSet(Generic[Input]):
    """One feature for each (template, cue, label) that at least `cutoff` of the samples show.

    A template lists the cues of an input, such as its words; a lone string is one cue.
    A feature is 1 at (x, y) when its template finds its cue in x and y is its label.
    """

    def __init__(
        self,
        samples: Iterable[tuple[Input, Hashable]],
        templates: Mapping[str, Callable[[Input], Iterable[Hashable]]],
        cutoff: int = 1,
    ) -> None:
        samples = list(samples)
        self._templates = dict(templates)
        seen = Counter((name, cue, label) for x, label in samples for name, cue in self._cues(x))
        # Sorted by repr, so that a weight keeps its place from run to run whatever the cues' types.
        self.labels = sorted({label for _, label in samples}, key=repr)
        self.features = sorted((feature for feature, count in seen.items() if count >= cutoff), key=repr)
        if not self.features:
            raise ValueError(f"no feature occurs in {cutoff} or more of the {len(samples)} samples")
        self._column = {label: y for y, label in enumerate(self.labels)}
        self._fired_by: dict[tuple[str, Hashable], list[tuple[int, int]]] = {}
        for i, (name, cue, label) in enumerate(self.features):
            self._fired_by.setdefault((name, cue), []).append((self._column[label], i))

    def encode(self, inputs: Sequence[Input]) -> SparseFeatures:
        """F for these inputs, with labels in the order of `labels`. Unknown cues are passed over."""
        if isinstance(inputs, str):
            raise TypeError("encode takes a list of inputs: put a single one in brackets")
        entries = sorted(
            (row, y, i)
            for row, x in enumerate(inputs)
            for cue in self._cues(x)
            for y, i in self._fired_by.get(cue, ())
        )
        rows, y, i = np.array(entries, dtype=np.intp).reshape(-1, 3).T.copy()
        return SparseFeatures(
            (len(inputs), len(self.labels), len(self.features)), rows, y, i, np.ones(len(i))
        )

    def objective(self, samples: Iterable[tuple[Input, Hashable]], l2: ArrayLike = 0.0) -> LogLinear:
        """The loss on these samples, for training or for validation."""
        samples = list(samples)
        counts = np.zeros((len(samples), len(self.labels)))
        for row, (_, label) in enumerate(samples):
            if label not in self._column:
                raise ValueError(f"the label {label!r} was not among those that the features were made from")
            counts[row, self._column[label]] = 1
        return LogLinear(self.encode([x for x, _ in samples]), counts, l2)

    def _cues(self, x: Input) -> set[tuple[str, Hashable]]:
        found = {name: template(x) for name, template in self._templates.items()}
        return {
            (name, cue) for name, cues in found.items() for cue in ([cues] if isinstance(cues, str) else cues)
        }
