"""Algebra, calculus and matrices, where symbols mean only what the writer declares."""

from checker.topics.meanings import Meaning, Topic, means


def common() -> list[Meaning]:
    """Functions that mean the same in every topic."""
    return [
        means(r"\sigma(z) = \frac{1}{1+e^{-z}}"),
        means(r"\mathrm{logit}(p) = \log\frac{p}{1-p}"),
        means(r"\mathrm{odds}(p) = \frac{p}{1-p}", "guess"),  # or the odds at an input x
        means(r"\mathrm{softplus}(z) = \log(1+e^z)"),
        means(r"\mathrm{softmax}(z) = \frac{e^z}{\sum_j e^{z_j}}"),
        means(r"\mathrm{Ber}(y|p) = p^y (1-p)^{1-y}"),
    ]


GENERAL = Topic("general", prelude=common)
