"""Find the step where a failed agent run went wrong, and train the ranker that leads the search."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any

from ops_rca.agent.journal import Recipe
from ops_rca.agent.llm import Limits, Model
from ops_rca.agent.settings import LoopSettings
from ops_rca.api.running import new_run_id, run_domain
from ops_rca.config import Settings, load_settings
from ops_rca.model.audience import Language
from ops_rca.model.report import Report
from ops_rca.runs.domain import RunDomain, RunState
from ops_rca.runs.features import analyse
from ops_rca.runs.labels import read_examples
from ops_rca.runs.ranker import Ranker
from ops_rca.runs.readers import read_run
from ops_rca.runs.sources import RERUN, TOOLS, Rerun, RerunSource, RunSource
from ops_rca.runs.training import FOLDS, METHODS, Example, train
from ops_rca_connectors.base import Connector
from ops_rca_connectors.errors import InputError

PathName = str | PathLike[str]


def trace(
    run: PathName | Sequence[Any],
    *,
    rerun: Rerun | None = None,
    select: str | None = None,
    weights: PathName | None = None,
    model: str | None = None,
    language: Language | None = None,
    config: PathName | Settings | None = None,
    progress: Callable[[str], None] | None = None,
) -> Report:
    """Name the step and agent where a failed run went wrong, or say that it is not known.

    Args:
        run: A file in any supported format, or a list of messages.
        rerun: `rerun(step, correction)` runs the agents again from `step`, whose text is replaced if `correction` is
            given, and returns whether the task then succeeds; None if it cannot start there. See `LangGraphRerun`.
        select: Which run to read from a file that holds several.
        weights: A file written by `ops-rca trace-train`.
        model: A litellm model that reads the run and may propose a step.
        language: Of the report's sentences: `en` or `zh`.
        config: A settings file, or settings.
    """
    settings = load_settings(config, language=language, model={"name": model} if model else None)
    ranker = Ranker.load(Path(weights) if weights else None)
    recorded = read_run(run, select)
    sources: list[Connector] = [RunSource(recorded), *([RerunSource(recorded, rerun)] if rerun else [])]
    tools = dict(TOOLS)
    if declared := settings.guard.tools.get(RERUN):
        tools[RERUN] = TOOLS[RERUN].model_copy(update={"risk": declared.risk})
    settings = settings.model_copy(update={"guard": settings.guard.model_copy(update={"tools": tools})})
    state = RunState(run_id=new_run_id(), steps=len(recorded.steps), weights=ranker.weights, can_rerun=bool(rerun))
    title = f"agent run {Path(run).name}" if isinstance(run, str | PathLike) else "agent run"
    reader = Model.of(settings.model)
    recipe = Recipe(module="traces", options={"model": reader.limits.model_dump()} if reader else {})
    # Nobody is asked for approval: a paused run could not be resumed, since the callback is not in the journal.
    return run_domain(
        RunDomain(reader), state, sources, settings, progress=progress, title=title, recipe=recipe, can_ask=False
    )


def build_domain(options: Mapping[str, Any], scratch: Path, settings: LoopSettings) -> RunDomain:
    return RunDomain(Model(Limits(**options["model"])) if "model" in options else None)


def scripted_example(messages: Sequence[Any], step: int, path: Sequence[int], task: str) -> Example:
    return Example(analyse(read_run(messages)), step, task, tuple(path), scripted=True)


def train_ranker(
    folders: Sequence[Path], generated: Iterable[Example] = (), *, method: str = "best", seed: int = 0
) -> Ranker:
    own = [example for folder in folders for example in read_examples(folder)]
    made = list(generated)
    if (tasks := len({example.task for example in own + made})) < FOLDS:
        raise InputError(
            f"training needs runs of at least {FOLDS} tasks, and there are {tasks}; add runs or --generated"
        )
    return train(own, made, [one for one in METHODS if method in (one, "best")], seed)
