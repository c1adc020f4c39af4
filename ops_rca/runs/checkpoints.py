"""Re-run a LangGraph thread from its checkpoints."""

from collections.abc import Callable, Mapping
from typing import Any


class LangGraphRerun:
    """A `rerun` for `trace`, from a compiled graph with a checkpointer and the config of the failed thread.

    `succeeded` judges a final state. The steps are the list under `key`, which `messages` holds as it was when this
    was made. Re-runs fork the thread and really run its nodes and tools.
    """

    def __init__(
        self, graph: Any, config: Mapping[str, Any], succeeded: Callable[[Any], bool], *, key: str = "messages"
    ) -> None:
        self._graph, self._config, self._succeeded, self._key = graph, config, succeeded, key
        # Follow the parents, because the thread's history also lists the forks of earlier re-runs.
        snapshot = graph.get_state(config)
        self.messages: list[Any] = list(snapshot.values.get(key, []))
        self._holding: dict[int, Any] = {}  # for a number of messages, the first checkpoint that holds that many
        while True:
            self._holding[len(snapshot.values.get(key, []))] = snapshot.config
            if not snapshot.parent_config:
                break
            snapshot = graph.get_state(snapshot.parent_config)

    def __call__(self, step: int, correction: str | None = None) -> bool | None:
        from langgraph.types import Overwrite

        start = self._holding.get(step if correction is None else step + 1)
        if start is None:
            return None  # a node wrote several messages at once, and no checkpoint lies between them
        if correction is not None:
            old, change = self.messages[step], {"content": correction}
            new = old | change if isinstance(old, dict) else old.model_copy(update=change)
            start = self._graph.update_state(start, {self._key: Overwrite([*self.messages[:step], new])})
        configurable = {**self._config.get("configurable", {}), **start["configurable"]}
        return bool(self._succeeded(self._graph.invoke(None, {**self._config, "configurable": configurable})))
