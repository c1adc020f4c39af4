"""Why a workload is not running or not reachable, from the cluster's objects."""

from ops_rca.reasoning.account import Account
from ops_rca.reasoning.case import Case


def account_of_cluster(case: Case) -> Account:
    return Account()
