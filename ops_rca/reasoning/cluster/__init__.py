"""Why a workload is not running or not reachable, from the cluster's objects."""

from ops_rca.reasoning.account import Account
from ops_rca.reasoning.case import Case
from ops_rca.reasoning.cluster.replicas import account_of_replicas


def account_of_cluster(case: Case) -> Account:
    account = Account()
    if case.seen.state and case.seen.state.clusters:
        from ops_rca.reasoning.cluster.accounting import account_of

        account = sum((account_of(cluster, case) for cluster in case.seen.state.clusters), account)
    return account + account_of_replicas(case, {defect.finding.entity for defect in account.defects})
