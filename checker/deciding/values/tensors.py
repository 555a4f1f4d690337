"""Scalars, vectors and matrices, each as a rule that gives the term at any indices."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import reduce

from checker.deciding.values.axes import Axes, ShapeError
from checker.deciding.values.terms import ONE, Term, bind, equal, fresh_variable, mul, sum_over, whole


@dataclass(slots=True)
class Tensor:
    axes: tuple[str, ...]
    at: Callable[..., Term]
    is_row: bool = False

    @property
    def rank(self) -> int:
        return len(self.axes)

    @property
    def term(self) -> Term:
        if self.axes:
            raise ShapeError("not_a_scalar")
        return self.at()

    def indexed(self, index: Term) -> "Tensor":
        return Tensor(self.axes[1:], lambda *rest: self.at(index, *rest))

    def transposed(self) -> "Tensor":
        if self.rank == 2:
            return Tensor(self.axes[::-1], lambda i, j: self.at(j, i))
        return Tensor(self.axes, self.at, bool(self.axes) and not self.is_row)


def scalar(term: Term) -> Tensor:
    return Tensor((), lambda: term)


def identity(axis: str) -> Tensor:
    return Tensor((axis, axis), equal)


def ones(axis: str) -> Tensor:
    return Tensor((axis,), lambda _: ONE)


def entrywise(axes: Axes, operation: Callable[..., Term], *operands: Tensor) -> Tensor:
    """Scalars spread over the entries of vectors and matrices."""
    shaped = [operand for operand in operands if operand.axes]
    if not shaped:
        return scalar(operation(*[operand.at() for operand in operands]))
    for other in shaped[1:]:
        if other.rank != shaped[0].rank:
            raise ShapeError("vector_with_matrix")
        for one, another in zip(shaped[0].axes, other.axes, strict=True):
            axes.match(one, another)
    return Tensor(
        shaped[0].axes,
        lambda *indices: operation(*[operand.at(*indices[: operand.rank]) for operand in operands]),
        shaped[0].is_row,
    )


def inner(axes: Axes, left: Tensor, right: Tensor) -> Tensor:
    axes.match(left.axes[0], right.axes[0])
    return scalar(sum_over(left.axes[0], lambda k: mul(left.at(k), right.at(k))))


def product(axes: Axes, left: Tensor, right: Tensor) -> Tensor:
    """The product by the usual rules, except that two columns give their inner product, as in wx."""
    if not left.axes or not right.axes:
        return entrywise(axes, mul, left, right)
    if left.rank == right.rank == 1:
        if right.is_row and not left.is_row:
            return Tensor(left.axes + right.axes, lambda i, j: mul(left.at(i), right.at(j)))
        return inner(axes, left, right)
    if (left.rank == 1 and not left.is_row) or right.is_row or max(left.rank, right.rank) > 2:
        raise ShapeError("cannot_multiply")
    axes.match(left.axes[-1], right.axes[0])
    split = left.rank - 1
    return Tensor(
        left.axes[:-1] + right.axes[1:],
        lambda *at: sum_over(right.axes[0], lambda k: mul(left.at(*at[:split], k), right.at(k, *at[split:]))),
        left.is_row,
    )


def total(axes: Axes, tensor: Tensor) -> Term:
    """The sum of all entries."""
    if not tensor.axes:
        return tensor.at()
    axes.add(tensor.axes[0])
    return sum_over(tensor.axes[0], lambda k: total(axes, tensor.indexed(k)))


def square(axes: Axes, op: str, matrix: Tensor) -> Callable[..., Term]:
    """The determinant of a matrix, or the entries of its inverse."""
    if matrix.rank != 2:
        raise ShapeError("not_a_matrix")
    axes.match(*matrix.axes)
    row, column = fresh_variable(), fresh_variable()
    closed = bind(op, (row, column), matrix.at(row, column), *whole(matrix.axes[0]))
    return lambda *at: Term(op, closed.data, *closed.args, *at)


def chained(axes: Axes, factors: Sequence[Tensor]) -> Tensor:
    """Whatever gives a vector or a number is multiplied first, as x^T y is in A x^T y."""
    pending, numbers = list[Tensor](), []
    for factor in factors:
        pending.append(factor)
        while pending[1:] and _narrows(*pending[-2:]):
            pending[-2:] = [product(axes, *pending[-2:])]
            if not pending[-1].rank:
                numbers.append(pending.pop())
    return reduce(lambda left, right: product(axes, left, right), numbers + pending)


def _narrows(left: Tensor, right: Tensor) -> bool:
    is_column = right.rank == 1 and not right.is_row
    return (left.is_row and (is_column or right.rank == 2)) or (left.rank == 2 and is_column)
