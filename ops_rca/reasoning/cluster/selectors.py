"""Label selectors."""

from ops_rca_connectors.cluster.model import Labels, Requirement, Selector


def matches(selector: Selector, labels: Labels) -> bool:
    return all(_meets(one, labels) for one in selector)


def _meets(requirement: Requirement, labels: Labels) -> bool:
    value = labels.get(requirement.key)
    outcomes = {
        "In": value in requirement.values,
        "NotIn": value not in requirement.values,
        "DoesNotExist": value is None,
    }
    return outcomes.get(requirement.operator, value is not None)


def spelt(labels: Labels) -> str:
    return ",".join(f"{key}={value}" for key, value in labels.items())


def spelt_terms(selector: Selector) -> str:
    return ", ".join(f"{one.key} {one.operator} {'|'.join(one.values)}".strip() for one in selector)
