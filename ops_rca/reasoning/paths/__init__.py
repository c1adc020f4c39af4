"""Which way should this traffic go, where does it stop, and what is different there?"""

from ops_rca.reasoning.account import Account
from ops_rca.reasoning.case import Case


def account_of_paths(case: Case) -> Account:
    return Account()
