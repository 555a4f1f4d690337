"""Which topics a stretch of text may be about. One that it plainly uses ranks above general mathematics."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from checker.topics import TOPICS
from checker.topics.general import GENERAL
from checker.topics.meanings import Topic

_MOST = 2
_NAMED_SHARE = 0.1
_PLAIN_SHARE = 0.3  # of a section's formulas, that show a topic which the text never names


def topics_of(texts: Sequence[str], sections: Sequence[int]) -> Iterator[list[Topic]]:
    """For each text, the likeliest first."""
    texts = [re.sub(r"(?<![\\A-Za-z])[A-Z][a-z]{3,}", lambda word: word[0].lower(), text) for text in texts]
    named, shown = ([_found(text, part) for text in texts] for part in (slice(1), slice(1, None)))
    signs = [one + other for one, other in zip(named, shown, strict=True)]
    overall, ever_named = sum(signs, Counter[Topic]()), set[Topic]().union(*named)
    for place, section in enumerate(sections):
        if not place or section != sections[place - 1]:
            span = range(place, place + sections.count(section))
            nearby = sum((signs[n] for n in span), Counter[Topic]())
            showing = Counter(topic for n in span for topic in shown[n])
        recent = sum(signs[max(place - 4, span[0]) : place + 2], Counter[Topic]())
        score = Counter[Topic]()
        for found, weight in ((signs[place], 4), (recent, 3), (nearby, 2), (overall, 1)):
            score.update(
                {topic: round(1000 * weight * n / (found.total() + 1)) for topic, n in found.items()}
            )
        ranked = [topic for topic in sorted(TOPICS.values(), key=lambda topic: -score[topic]) if score[topic]]
        plain = [
            topic
            for topic in ranked
            if any(named[n][topic] for n in span)
            or showing[topic] >= (_NAMED_SHARE if topic in ever_named else _PLAIN_SHARE) * len(span)
            or overall[topic] >= _PLAIN_SHARE * len(texts)
        ]
        possible = [topic for topic in ranked if topic not in plain and recent[topic]]
        yield [*plain[:_MOST], GENERAL, *possible[: max(_MOST - len(plain), 0)]]


def _found(text: str, part: slice) -> Counter[Topic]:
    patterns = {topic: "|".join(topic.signs[part]) for topic in TOPICS.values() if topic.signs}
    return +Counter({topic: len(re.findall(pattern, text)) for topic, pattern in patterns.items()})
