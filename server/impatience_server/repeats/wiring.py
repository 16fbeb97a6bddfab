from ..cluster.wiring import Core
from .answers import Answers


def wire(core: Core) -> Answers:
    answers = Answers(core.pool, core.background, core.settings.rate_limits)
    core.tidy(answers.forget_old)
    return answers
