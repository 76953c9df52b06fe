"""Replies that decline to rephrase, in tables that were made elsewhere."""

import numpy as np

from agora import Bools

from ..stance.tables import Frame

# It must speak of the task or of being a model: "I'm sorry, I can't come tonight" is a rephrasing.
REFUSAL = (
    r"(?i)^\W*(?:as an ai\b|(?:(?:i['’]m|i am) (?:\w+ )?sorry|sorry|i apologi[sz]e|unfortunately)?"
    r"[ ,.]*(?:but )?(?:as an ai\b|i(?: can['’]?t| cannot| can not| won['’]t| will not|"
    r"(?:['’]m| am) (?:unable|not able) to) "
    r"(?:(?:help |assist )?(?:you )?(?:with )?(?:paraphras|rephras|rewrit|reword)|"
    r"(?:help|assist|comply)(?: you)? with (?:that|this)(?: request|[.!]|$)|"
    r"(?:fulfill?|comply with|complete|process) (?:that|this|your) request|"
    r"(?:provide|create|generate|produce) (?:an? )?(?:paraphras|rephras|content|response))))"
)


def like_refusals(pairs: Frame) -> Bools:
    found = np.array(pairs["rephrased"].str.contains(REFUSAL), bool)
    found[found] = ~pairs["original"][found].str.contains(REFUSAL)
    return found
