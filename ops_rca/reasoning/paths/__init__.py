"""Which way should this traffic go, where does it stop, and what is different there?"""

from ops_rca.reasoning.account import Account
from ops_rca.reasoning.case import Case


def account_of_paths(case: Case) -> Account:
    if not case.declared.links and not (case.seen.state and case.seen.state.devices):
        return Account()
    from ops_rca.reasoning.paths.entry import account_of  # only networks pay for loading it

    return account_of(case)
