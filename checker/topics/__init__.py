"""One module for each topic: its symbols, their spellings, and the values they may take."""

from checker.topics.general import GENERAL
from checker.topics.information import ENTROPY
from checker.topics.logistic import DISTRIBUTION, LOGISTIC
from checker.topics.maxent import MAXENT
from checker.topics.newton import NEWTON
from checker.topics.softmax import SOFTMAX

TOPICS = {topic.name: topic for topic in (MAXENT, SOFTMAX, LOGISTIC, ENTROPY, DISTRIBUTION, NEWTON, GENERAL)}
TOPIC_NAMES = tuple(TOPICS)
