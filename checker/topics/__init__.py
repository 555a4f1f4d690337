"""One module for each topic: its symbols, their spellings, and the values they may take."""

import re

from checker.topics.general import GENERAL
from checker.topics.information import ENTROPY
from checker.topics.logistic import DISTRIBUTION, LOGISTIC
from checker.topics.maxent import MAXENT
from checker.topics.meanings import Topic
from checker.topics.newton import NEWTON
from checker.topics.softmax import SOFTMAX

TOPICS = {topic.name: topic for topic in (MAXENT, SOFTMAX, LOGISTIC, ENTROPY, DISTRIBUTION, NEWTON, GENERAL)}
TOPIC_NAMES = tuple(TOPICS)


def evidence(text: str) -> dict[Topic, int]:
    """How often a text shows the signs of each topic."""
    text = re.sub(r"(?<![\\A-Za-z])[A-Z][a-z]{3,}", lambda word: word[0].lower(), text)
    return {topic: len(re.findall("|".join(topic.signs), text)) for topic in TOPICS.values() if topic.signs}
